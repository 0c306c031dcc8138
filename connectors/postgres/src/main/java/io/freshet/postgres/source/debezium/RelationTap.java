package io.freshet.postgres.source.debezium;

import static java.util.Objects.requireNonNull;

import io.freshet.postgres.source.stream.RelationMessage;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.replication.PGReplicationConnectionImpl;
import org.postgresql.replication.PGReplicationStream;
import org.postgresql.replication.fluent.ChainedStreamBuilder;
import org.postgresql.replication.fluent.ReplicationStreamBuilder;
import org.postgresql.replication.fluent.logical.ChainedLogicalStreamBuilder;
import org.postgresql.replication.fluent.logical.LogicalStreamBuilder;

/**
 * Stands between the driver and Debezium's decoder, which throws away the replica identity in the
 * log's description of a relation.
 */
final class RelationTap {
  private @Nullable RelationMessage last;

  private RelationTap() {}

  /** A replication connection that behaves as before, and unwraps to its tap. */
  static Connection install(BaseConnection connection) {
    RelationTap tap = new RelationTap();
    return proxy(
        BaseConnection.class,
        connection,
        (proxy, method, arguments, original) ->
            switch (method) {
              case "unwrap" -> arguments[0] == RelationTap.class ? tap : proxy;
              case "getReplicationAPI" -> tap.new Replication(connection);
              default -> original.call();
            });
  }

  /** The relation that the decoder was last told of. */
  RelationMessage last() {
    return requireNonNull(last);
  }

  private PGReplicationStream tapped(PGReplicationStream stream) {
    return proxy(
        PGReplicationStream.class,
        stream,
        (proxy, method, arguments, original) -> {
          Object result = original.call();
          if (result instanceof ByteBuffer message && message.get(message.position()) == 'R') {
            last = RelationMessage.parse(message.slice().position(1));
            return last.plain();
          }
          return result;
        });
  }

  private static <T> T proxy(Class<T> type, T target, Interceptor interceptor) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return interceptor.call(
                    proxy, method.getName(), arguments, () -> method.invoke(target, arguments));
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            }));
  }

  private interface Original {
    @Nullable Object call() throws ReflectiveOperationException;
  }

  private interface Interceptor {
    @Nullable Object call(Object proxy, String method, Object[] arguments, Original original)
        throws ReflectiveOperationException;
  }

  private final class Replication extends PGReplicationConnectionImpl {
    private final BaseConnection driver;

    Replication(BaseConnection driver) {
      super(driver);
      this.driver = driver;
    }

    @Override
    public ChainedStreamBuilder replicationStream() {
      return new ReplicationStreamBuilder(driver) {
        @Override
        public ChainedLogicalStreamBuilder logical() {
          return new LogicalStreamBuilder(
              options -> tapped(driver.getReplicationProtocol().startLogical(options)));
        }
      };
    }
  }
}
