// Asks for a client certificate only once it has a connection's first request, as TLS 1.2 allows.
const fs = require("fs");

const [port, cert, key, ca] = process.argv.slice(2);
const options = {
  cert: fs.readFileSync(cert), key: fs.readFileSync(key), ca: fs.readFileSync(ca),
  maxVersion: "TLSv1.2",
};

require("https").createServer(options, (request, response) => {
  const { socket } = request;
  const client = () => socket.getPeerCertificate().subject?.CN;
  function answer() {
    fs.writeSync(1, JSON.stringify({ client: client() }) + "\n");
    response.statusCode = client() ? 200 : 403;
    response.end();
  }
  if (client()) answer();
  else socket.renegotiate({ requestCert: true, rejectUnauthorized: false }, answer);
}).listen(port, "127.0.0.1");
