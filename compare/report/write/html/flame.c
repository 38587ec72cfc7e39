#include "compare/report/write/html/flame.h"

#include <math.h>

#include "compare/report/write/html/markup.h"

enum {
    ROW_PIXELS = 19
};

void flame_write(const struct block *block, struct text *out)
{
    const struct flame *flame = &block->flame;
    size_t rows = 0;
    for (size_t i = 0; i < flame->count; i++)
        rows = flame->boxes[i].depth < rows ? rows : flame->boxes[i].depth + 1;
    markup(out,
           "<figure><h3>%s</h3><p class='note'>%s</p><div class='flame' style='height:%zupx'>\n",
           block->title, block->text, rows * ROW_PIXELS);
    for (const struct flame_box *box = flame->boxes; box < flame->boxes + flame->count; box++)
        markup(out,
               "<div class='%s' style='top:%zupx;left:%.2f%%;width:%.2f%%;--heat:%.2f%%' "
               "title='%s: %s'>%s</div>\n",
               box->heat > 0 ? "rise" : "fall", box->depth * ROW_PIXELS, box->left * 100,
               box->width * 100, fabs(box->heat) * 60, box->name, box->detail, box->name);
    markup(out, "</div></figure>\n");
}
