// A small shop. With REPLIES=copied it makes a deep copy of every reply.
const http = require("node:http");

const cities = ["Lisbon", "São Paulo", "New York", "Nairobi", "Kraków"];
const items = Array.from({ length: 1000 }, (_, i) => ({ id: i + 1, city: cities[i % cities.length] }));
const prepare = process.env.REPLIES === "copied" ? structuredClone : (value) => value;

function route(method, url, body) {
  if (url.pathname === "/health") return [200, {}];
  if (method === "POST" && url.pathname === "/orders") return [201, JSON.parse(body)];
  const found = url.pathname === "/search"
    ? items.filter((item) => item.city === url.searchParams.get("city"))[0]
    : items[url.pathname.replace("/items/", "") - 1];
  return found ? [200, found] : [404, {}];
}

http.createServer((request, response) => {
  let body = "";
  request.on("data", (chunk) => (body += chunk));
  request.on("end", () => {
    const [status, value] = route(request.method, new URL(request.url, "http://shop"), body);
    response.writeHead(status, { "Content-Type": "application/json" });
    response.end(JSON.stringify(prepare(value)));
  });
}).listen(process.env.PORT, "127.0.0.1");
