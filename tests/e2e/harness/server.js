// Reads each request to its end, logs what it saw of it, and then answers.
const crypto = require("crypto");
const fs = require("fs");

const { port, tls, http2, files, options } = JSON.parse(process.argv[2]);

function answer(request, response) {
  const { socket } = request;
  const hash = crypto.createHash("sha256");
  request.on("data", (piece) => hash.update(piece));
  request.on("end", () => {
    const seen = {
      connection: socket.remotePort,
      protocol: request.httpVersion,
      sha256: hash.digest("hex"),
    };
    if (tls) seen.client = socket.getPeerCertificate().subject?.CN;
    fs.writeSync(1, JSON.stringify(seen) + "\n");
    response.end("Hello, world\n");
  });
}

if (tls) for (const name in files) options[name] = fs.readFileSync(files[name]);
const library = require(http2 ? "http2" : tls ? "https" : "http");
const create = http2 && tls ? library.createSecureServer : library.createServer;
create(options, answer).listen(port, "127.0.0.1");
