package io.freshet.bench.comparison;

import java.util.Locale;

/** What is measured. */
enum Figure {
  LOAD_SECONDS("load s", "%.1f"),
  LOAD_CPU_SECONDS("load CPU s", "%.1f"),
  CHANGES_PER_SECOND("changes/s", "%,.0f"),
  CPU_MICROS_PER_CHANGE("CPU us/change", "%.1f"),
  P50_MILLIS("p50 ms", "%.0f"),
  P99_MILLIS("p99 ms", "%.0f"),
  TRANSACTIONS_PER_SECOND("at tx/s", "%,.0f"),
  IDLE_PERCENT("idle %", "%.1f"),
  PEAK_RSS_MIB("RSS MiB", "%,.0f"),
  REFRESH_SECONDS("REFRESH s", "%.2f");

  final String title;
  private final String format;

  Figure(String title, String format) {
    this.title = title;
    this.format = format;
  }

  String print(double value) {
    return Double.isNaN(value) ? "" : String.format(Locale.ROOT, format, value);
  }
}
