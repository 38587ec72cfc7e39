// Reads each request to its end, logs what it saw of it, and then has an application answer.
const crypto = require("crypto");
const fs = require("fs");

const { port = process.env.PORT, tls, http2, files, options = {}, application, switches = {} } =
  JSON.parse(process.argv[2]);
const reply = application ? require(application)(switches)
                          : (request, response) => response.end("Hello, world\n");

function answer(request, response) {
  const { socket } = request;
  const pieces = [];
  request.on("data", (piece) => pieces.push(piece));
  request.on("end", () => {
    const body = Buffer.concat(pieces);
    const seen = {
      connection: socket.remotePort,
      protocol: request.httpVersion,
      sha256: crypto.createHash("sha256").update(body).digest("hex"),
    };
    const { method, url, headers } = request;
    if (application) Object.assign(seen, { method, url, headers, body: body.toString() });
    if (tls) seen.client = socket.getPeerCertificate().subject?.CN;
    fs.writeSync(1, JSON.stringify(seen) + "\n");
    reply(request, response, body);
  });
}

if (tls) for (const name in files) options[name] = fs.readFileSync(files[name]);
const library = require(http2 ? "http2" : tls ? "https" : "http");
const create = http2 && tls ? library.createSecureServer : library.createServer;
create(options, answer).listen(port, "127.0.0.1");
