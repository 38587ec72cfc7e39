import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A shop's list of its largest open orders. docs/fixture.md describes its switch. */
public final class Shop {
    record Order(int id, String customer, String state, int cents) {}

    private static final List<Order> ORDERS = IntStream.rangeClosed(1, 600)
        .mapToObj(i -> new Order(i, "customer " + i * 7 % 200, i % 3 == 0 ? "open" : "paid",
                                 i * 7919 % 9000))
        .toList();
    private static final double EXTRA_LISTS = Double.parseDouble(
        System.getProperty("extra-lists", "0"));

    private static String list() {
        return ORDERS.stream()
            .filter(order -> order.state().equals("open"))
            .sorted(Comparator.comparingInt(Order::cents).reversed())
            .limit(20)
            .map(order -> "{\"id\":" + order.id() + ",\"customer\":\"" + order.customer()
                + "\",\"cents\":" + order.cents() + "}")
            .collect(Collectors.joining(",", "{\"orders\":[", "]}"));
    }

    private static void serve(HttpExchange exchange) throws IOException {
        String json = list();
        for (double left = EXTRA_LISTS - Math.random(); left > 0; left--)
            json = list();
        byte[] body = json.getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(200, body.length);
        try (exchange) {
            exchange.getResponseBody().write(body);
        }
    }

    public static void main(String[] arguments) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        int port = Integer.parseInt(System.getenv("PORT"));
        HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1024);
        server.createContext("/", Shop::serve);
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.start();
    }
}
