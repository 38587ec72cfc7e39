// An application with a login, for server.js. Any other path answers as its query says: with a
// `status`, `header`s, a `body`, a `coding` for it, and after a `delay`.
const { randomBytes } = require("crypto");
const zlib = require("zlib");

const CODINGS = { gzip: zlib.gzipSync, br: zlib.brotliCompressSync };

module.exports = ({ refusesLogin }) => {
  const token = `t1${randomBytes(12).toString("hex")}`;
  let sessions = 0;
  return (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://site");
    const send = (status, body) => response.writeHead(status).end(body);
    if (pathname === "/login") {
      if (refusesLogin) return send(403, '{"error": "the account is locked"}');
      response.setHeader("Set-Cookie", `login=c${token}; Path=/`);
      return send(200, JSON.stringify({ token }));
    }
    if (pathname.startsWith("/private") && request.headers.authorization !== `Bearer ${token}`)
      return send(401, `who is ${request.headers.authorization}?`);
    if (pathname === "/session") {
      response.setHeader("Set-Cookie", `session=${++sessions}`);
      return send(200, JSON.stringify({ session: sessions }));
    }
    const headers = {};
    for (const header of query.getAll("header")) {
      const [, name, value] = header.match(/(.*?):(.*)/);
      (headers[name] ??= []).push(value);
    }
    for (const name in headers) response.setHeader(name, headers[name]);
    let body = (query.get("body") ?? "").repeat(query.get("repeat") ?? 1);
    if (query.has("coding")) {
      response.setHeader("Content-Encoding", query.get("coding"));
      body = CODINGS[query.get("coding")](body);
    }
    const finish = () => send(Number(query.get("status") ?? 200), body);
    if (query.has("delay")) setTimeout(finish, query.get("delay"));
    else finish();
  };
};
