import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;

/** Prints the start time, count and percentiles of each tag in an interval log. */
public class ReadLog {
    public static void main(String[] arguments) throws Exception {
        var reader = new HistogramLogReader(arguments[0]);
        var sums = new java.util.TreeMap<String, Histogram>();
        for (Histogram next; (next = (Histogram) reader.nextIntervalHistogram()) != null;)
            sums.computeIfAbsent(next.getTag(), tag -> new Histogram(3)).add(next);
        sums.forEach((tag, sum) -> System.out.println(tag + " " + (long) reader.getStartTimeSec()
            + " " + sum.getTotalCount() + " " + sum.getValueAtPercentile(50)
            + " " + sum.getValueAtPercentile(90) + " " + sum.getValueAtPercentile(99)));
    }
}
