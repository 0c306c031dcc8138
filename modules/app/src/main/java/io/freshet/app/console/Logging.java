package io.freshet.app.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.util.FileSize;
import java.nio.file.Path;
import java.util.concurrent.atomic.LongAdder;
import java.util.logging.LogManager;
import org.slf4j.LoggerFactory;

/** The console shows Freshet's own few lines. The libraries' warnings go to a file. */
public final class Logging extends ContextAwareBase implements Configurator {
  static final String OURS = "io.freshet";

  /** Logback calls this, and stays silent until a command says where to write. */
  @Override
  public ExecutionStatus configure(LoggerContext context) {
    context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.WARN);
    context.getLogger(OURS).setLevel(Level.INFO);
    // The source reports Debezium's faults itself, and without the rows that they may quote.
    context.getLogger("io.debezium").setLevel(Level.OFF);
    // Jetty and the JDBC driver would write to the console through java.util.logging.
    LogManager.getLogManager().reset();
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  /**
   * Until closed, gives the console Freshet's lines and, if it is verbose, the libraries' warnings.
   */
  public static AutoCloseable toConsole(ConsoleLog console) {
    console.setContext(loggers());
    console.start();
    loggers().getLogger(OURS).setLevel(console.isVerbose() ? Level.DEBUG : Level.INFO);
    return attach(console.isVerbose() ? Logger.ROOT_LOGGER_NAME : OURS, console);
  }

  /** Until closed, counts Freshet's own warnings. */
  public static AutoCloseable countWarnings(LongAdder count) {
    AppenderBase<ILoggingEvent> counter =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent event) {
            if (event.getLevel().isGreaterOrEqual(Level.WARN)) {
              count.increment();
            }
          }
        };
    counter.setContext(loggers());
    counter.start();
    return attach(OURS, counter);
  }

  /** Until closed, also writes everything to a file, of which two of 10 MB are kept. */
  public static AutoCloseable toFile(Path path) {
    LoggerContext context = loggers();
    RollingFileAppender<ILoggingEvent> file = new RollingFileAppender<>();
    file.setContext(context);
    file.setFile(path.toString());

    PatternLayoutEncoder encoder = new PatternLayoutEncoder();
    encoder.setContext(context);
    encoder.setPattern("%d{ISO8601} %-5level %logger{0}: %msg%n");
    encoder.setCharset(UTF_8);
    encoder.start();
    file.setEncoder(encoder);

    FixedWindowRollingPolicy rolling = new FixedWindowRollingPolicy();
    rolling.setContext(context);
    rolling.setParent(file);
    rolling.setFileNamePattern(path.toString().replace("%", "\\%") + ".%i");
    rolling.setMaxIndex(1);
    rolling.start();
    file.setRollingPolicy(rolling);

    SizeBasedTriggeringPolicy<ILoggingEvent> bySize = new SizeBasedTriggeringPolicy<>();
    bySize.setContext(context);
    bySize.setMaxFileSize(FileSize.valueOf("10MB"));
    bySize.start();
    file.setTriggeringPolicy(bySize);

    file.start();
    return attach(Logger.ROOT_LOGGER_NAME, file);
  }

  private static AutoCloseable attach(String loggerName, Appender<ILoggingEvent> appender) {
    Logger logger = loggers().getLogger(loggerName);
    logger.addAppender(appender);
    return () -> {
      logger.detachAppender(appender);
      appender.stop();
    };
  }

  private static LoggerContext loggers() {
    return (LoggerContext) LoggerFactory.getILoggerFactory();
  }
}
