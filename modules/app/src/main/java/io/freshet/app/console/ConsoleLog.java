package io.freshet.app.console;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.freshet.core.error.FreshetException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/** Writes the log to standard error, as text until it is told otherwise. */
public final class ConsoleLog extends AppenderBase<ILoggingEvent> {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss").withZone(ZoneId.systemDefault());

  private final Terminal terminal;
  private final boolean verbose;
  private volatile boolean json;

  /** If verbose, it shows stack traces. */
  public ConsoleLog(Terminal terminal, boolean verbose) {
    this.terminal = terminal;
    this.verbose = verbose;
  }

  /** From now on, writes one JSON object a line. */
  public void useJson() {
    json = true;
  }

  public boolean isJson() {
    return json;
  }

  boolean isVerbose() {
    return verbose;
  }

  /** Writes the error that ends the process as a line of JSON. */
  public void endInJson(FreshetException error) {
    ObjectNode entry =
        entry(
                Instant.now(),
                Level.ERROR,
                Logging.OURS,
                Thread.currentThread().getName(),
                error.getMessage())
            .put("code", error.code().name())
            .put("fix", error.fix());
    write(entry, new ThrowableProxy(error));
  }

  @Override
  protected void append(ILoggingEvent event) {
    IThrowableProxy fault = event.getThrowableProxy();
    if (json) {
      write(
          entry(
              event.getInstant(),
              event.getLevel(),
              event.getLoggerName(),
              event.getThreadName(),
              event.getFormattedMessage()),
          fault);
      return;
    }
    String text =
        TIME.format(event.getInstant())
            + (event.getLevel().isGreaterOrEqual(Level.WARN) ? " warning: " : " ")
            + event.getFormattedMessage();
    if (verbose && fault != null) {
      text += "\n" + ThrowableProxyUtil.asString(fault);
    }
    println(Terminal.inert(text));
  }

  private static ObjectNode entry(
      Instant time, Level level, String logger, String thread, String message) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("time", time.toString())
        .put("level", level.toString())
        .put("logger", logger)
        .put("thread", thread)
        .put("message", message);
  }

  private void write(ObjectNode entry, @Nullable IThrowableProxy fault) {
    if (verbose && fault != null) {
      entry.put("stack_trace", ThrowableProxyUtil.asString(fault));
    }
    println(Terminal.inertJson(entry.toString()));
  }

  private void println(String line) {
    terminal.err().println((terminal.interactive() ? Terminal.CLEAR_LINE : "") + line);
  }
}
