package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.call.Replies;
import io.freshet.pipeline.stage.Outcomes;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * An answer that is sent a line of JSON at a time. An empty line each second tells the caller that
 * the pipeline lives, keeps proxies from cutting the call, and tells us when the caller has gone.
 */
final class Lines implements Replies {
  static final String CONTENT_TYPE = "application/x-ndjson";

  private final OutputStream out;
  private volatile boolean open = true;

  Lines(Context request) throws IOException {
    request.contentType(CONTENT_TYPE);
    out = request.res().getOutputStream();
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  /**
   * Does work, and returns when it is done or the caller has gone. It is then not broken off: half
   * a change would be worse than one that nobody hears of.
   */
  void during(Callable<?> work) throws InterruptedException, ExecutionException {
    flush(); // The caller can then tell a call that was cut short from one that never began.
    Future<?> outcome = Outcomes.inBackground("freshet-call", work);
    while (open) {
      try {
        outcome.get(1, TimeUnit.SECONDS);
        return;
      } catch (TimeoutException notYet) {
        write("");
        flush();
      }
    }
  }

  @Override
  public void send(String line) {
    write(line);
  }

  @Override
  public synchronized void flush() {
    try {
      if (open) {
        out.flush();
      }
    } catch (IOException gone) {
      open = false;
    }
  }

  /** Nothing is written after this, since the server gives the stream to another call. */
  synchronized void end() {
    open = false;
  }

  private synchronized void write(String line) {
    try {
      if (open) {
        out.write((line + "\n").getBytes(UTF_8));
      }
    } catch (IOException gone) {
      open = false;
    }
  }
}
