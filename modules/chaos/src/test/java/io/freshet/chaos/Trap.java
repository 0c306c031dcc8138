package io.freshet.chaos;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetTransaction;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A connector for {@code trap:URL}, which passes all on to that URL's target. Files in a node's
 * folder make it hold a write back, or take its fencing away.
 */
public final class Trap implements Connector {
  static final String PREFIX = "trap:";

  /** The system property that names the folder. */
  static final String FOLDER = "chaos.folder";

  /** While this is there, a transaction that has deltas waits before it begins. */
  static final String HOLD = "hold";

  /** Made when one waits. */
  static final String HELD = "held";

  /** Made when that one has committed or failed. */
  static final String ENDED = "ended";

  /** While this is there, the checkpoint is not compared, and no rival's session is ended. */
  static final String UNFENCED = "unfenced";

  private interface Calls {
    @Nullable Object answer(Method method, Object[] arguments) throws Throwable;
  }

  @Override
  public List<String> schemes() {
    return List.of("trap");
  }

  @Override
  public Target openTarget(DatabaseUrl url, String pipelineName) {
    DatabaseUrl inner = new DatabaseUrl(url.secretText().substring(PREFIX.length()));
    Target target = Connector.serving(inner).openTarget(inner, pipelineName);
    return proxy(
        Target.class,
        (method, arguments) ->
            switch (method.getName()) {
              case "begin" ->
                  proxy(
                      TargetTransaction.class,
                      new Write(target, (Checkpoint) arguments[0], (Checkpoint) arguments[1]));
              case "takeOver" -> isThere(UNFENCED) ? null : method.invoke(target);
              default -> method.invoke(target, arguments);
            });
  }

  private static final class Write implements Calls {
    private final Target target;
    private final Checkpoint from;
    private final Checkpoint to;
    private TargetTransaction transaction;
    private boolean touched;
    private boolean held;

    Write(Target target, Checkpoint from, Checkpoint to) {
      this.target = target;
      this.from = from;
      this.to = to;
      this.transaction = begin();
    }

    @Override
    public @Nullable Object answer(Method method, Object[] arguments) throws Throwable {
      if (!touched && method.getName().equals("apply") && isThere(HOLD)) {
        transaction.close();
        held = true;
        Files.writeString(file(HELD), "");
        while (isThere(HOLD)) {
          Thread.sleep(10);
        }
        transaction = begin();
      }
      touched = true;
      try {
        return method.invoke(transaction, arguments);
      } finally {
        if (held && method.getName().equals("close")) {
          Files.writeString(file(ENDED), "");
        }
      }
    }

    /** Without fencing it begins from wherever the checkpoint is, however often that moves. */
    private TargetTransaction begin() {
      while (isThere(UNFENCED)) {
        try {
          return target.begin(target.state(from.group()).orElseThrow().checkpoint(), to);
        } catch (FreshetException fault) {
          if (fault.code() != ErrorCode.FENCED) {
            throw fault;
          }
        }
      }
      return target.begin(from, to);
    }
  }

  private static <T> T proxy(Class<T> type, Calls calls) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) -> {
              try {
                return calls.answer(method, arguments);
              } catch (InvocationTargetException e) {

                throw e.getCause();
              }
            }));
  }

  private static boolean isThere(String name) {
    return Files.exists(file(name));
  }

  private static Path file(String name) {
    return Path.of(System.getProperty(FOLDER), name);
  }
}
