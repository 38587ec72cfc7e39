"""A git repository whose server replies with as many bytes as its file `size` says."""

import subprocess

SERVED = ("--build", "sh build.sh",
          "--start", 'exec "$ABLOAD_FIXTURE" --body-size "$(cat built)" $(cat options)')


class Repository:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.git("init", "-b", "main")
        self.first = self.commit("Serve", **{
            "size": 10, "options": "", "build.sh": "cp size built", ".gitignore": "*.json\n"})

    def git(self, *words):
        return subprocess.run(
            ["git", "-C", self.folder, "-c", "user.name=test", "-c", "user.email=test@example.com",
             "-c", "commit.gpgSign=false", "-c", "protocol.file.allow=always", *words],
            check=True, capture_output=True, text=True).stdout.strip()

    def write(self, **files):
        for name, contents in files.items():
            (self.folder / name).write_text(str(contents))

    def commit(self, subject, **files):
        self.write(**files)
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def state(self):
        """Every file, those of git itself too, but for abload's results."""
        return {path: (path.stat().st_mtime_ns, path.read_bytes())
                for path in self.folder.rglob("*") if path.is_file() and path.suffix != ".json"}
