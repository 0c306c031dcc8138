package io.freshet.log.topic;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Says in a user's terms what a Kafka client threw. */
public final class KafkaFaults {
  private KafkaFaults() {}

  /** Runs a call of a Kafka client, and translates its faults. */
  public static <T> T calling(Cluster cluster, Callable<T> call) {
    try {
      return call.call();
    } catch (KafkaException | ExecutionException e) {
      throw translate(cluster, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw translate(cluster, e);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw translate(cluster, e);
    }
  }

  static void running(Cluster cluster, Runnable call) {
    calling(cluster, Executors.callable(call));
  }

  public static FreshetException translate(Cluster cluster, Throwable fault) {
    Throwable root = fault;
    for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
      FreshetException known = recognize(cluster, cause);
      if (known != null) {
        return known;
      }
      root = cause;
    }
    return new RetriableException(
        ErrorCode.KAFKA_FAILED,
        "Kafka at " + cluster + " failed: " + root,
        "See the broker's log. Nothing is lost: Freshet goes on from its last commit.",
        fault);
  }

  private static @Nullable FreshetException recognize(Cluster cluster, Throwable cause) {
    if (cause instanceof FreshetException ours) {
      return ours;
    }
    if (cause instanceof ProducerFencedException || cause instanceof FencedInstanceIdException) {
      return new FreshetException(
          ErrorCode.FENCED,
          "another instance has taken over this pipeline in Kafka at " + cluster,
          "Run one instance for each --name.",
          cause);
    }
    if (cause instanceof ConfigException) {
      return new FreshetException(
          ErrorCode.BAD_SETTING,
          "Kafka's client refused its settings: " + cause.getMessage(),
          "Check --kafka, and the properties under kafka: in the settings file.",
          cause);
    }
    if (cause instanceof AuthenticationException || cause instanceof AuthorizationException) {
      return new FreshetException(
          cause instanceof AuthenticationException
              ? ErrorCode.LOGIN_REFUSED
              : ErrorCode.PRIVILEGE_MISSING,
          "Kafka at " + cluster + " refused us: " + cause.getMessage(),
          "Check the properties under kafka: in the settings file, and the ACLs that `freshet doctor --needs` prints.",
          cause);
    }
    if (cause instanceof TimeoutException) {
      return new RetriableException(
          ErrorCode.KAFKA_UNREACHABLE,
          "Kafka at " + cluster + " does not answer",
          "Start it, or correct --kafka. Without --kafka, Freshet runs a broker of its own.",
          cause);
    }
    return null;
  }
}
