package io.freshet.pipeline.roles;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.log.call.Seat;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Plays a role that one process at a time may have, whenever this one has its seat. A part that has
 * been fenced is closed, and opened again if the seat is still ours: the one that fenced it was
 * then a former holder on its way out.
 */
public final class Tenure<T extends AutoCloseable> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Tenure.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration DECISION = Duration.ofSeconds(30);

  /**
   * Starts the part. It hears whether the role is still its own, and tells of a fault that ends it.
   */
  public interface Opener<T> {
    T open(BooleanSupplier hasRole, Consumer<Throwable> onFailure);
  }

  private record Term<T>(T part, CompletableFuture<Throwable> failure) {}

  private final Role role;
  private final @Nullable Seat seat;
  private final Opener<T> opener;
  private final Stage renewing;
  private final Stage playing;
  private volatile @Nullable Term<T> term;

  /** Without a seat, the role is always this process's. */
  public Tenure(Role role, @Nullable Seat seat, Opener<T> opener) {
    this.role = role;
    this.seat = seat;
    this.opener = opener;
    this.renewing = new Stage("claim to the role " + role.label());
    this.playing = new Stage("role " + role.label());
  }

  /** Asks for the seat, and does not wait. */
  public void claim(Consumer<Throwable> onFailure) {
    if (seat != null) {
      renewing.start(
          () -> {
            seat.renew();
            renewing.succeeded();
          },
          onFailure);
    }
  }

  /** Waits a while to hear who has the seat. */
  public void awaitDecision() throws InterruptedException {
    long deadline = System.nanoTime() + DECISION.toNanos();
    boolean claiming = seat != null;
    while (claiming && !requireNonNull(seat).isDecided()) {
      claiming = !renewing.join(Duration.ofMillis(10)) && System.nanoTime() - deadline < 0;
    }
  }

  /** If the seat is ours, it opens the part before it returns, and throws what that throws. */
  public void start(Consumer<Throwable> onFailure) {
    if (!hasSeat()) {
      LOG.info("Another process has the role {}. This one stands by.", role.label());
    } else {
      try {
        open();
      } catch (FreshetException fault) {
        if (fault.code() != ErrorCode.FENCED) {
          throw fault;
        }
      }
    }
    playing.start(this::attempt, onFailure);
  }

  /** The part, while it is open and the seat is ours. */
  public Optional<T> current() {
    return Optional.ofNullable(term).filter(unused -> hasSeat()).map(Term::part);
  }

  public Stream<String> troubles() {
    return Stream.concat(renewing.trouble().stream(), playing.trouble().stream());
  }

  /** Closes the part, and only then gives the seat up. */
  @Override
  public void close() {
    playing.close();
    end();
    renewing.close();
    if (seat != null) {
      seat.close();
    }
  }

  private boolean hasSeat() {
    return seat == null || seat.isHeld();
  }

  private void attempt() throws InterruptedException {
    Term<T> now = term;
    if (now != null && !hasSeat()) {
      LOG.warn("This process has lost the role {}, and stands by.", role.label());
      end();
    } else if (now != null && now.failure().isDone()) {
      end();
      throw passing(now.failure().join());
    } else if (now == null && hasSeat()) {
      try {
        open();
      } catch (RuntimeException fault) {
        throw passing(fault);
      }
      LOG.info("This process has taken over the role {}.", role.label());
    } else {
      playing.succeeded();
    }
    playing.pause(POLL);
  }

  /**
   * The fault, as one that may pass if it comes of two captures meeting, or of having lost the
   * seat.
   */
  private RuntimeException passing(Throwable fault) {
    if (fault instanceof FreshetException known
        && (!hasSeat()
            || (role == Role.CAPTURE
                && (known.code() == ErrorCode.FENCED
                    || (seat != null && known.code() == ErrorCode.SLOT_IN_USE))))) {
      return RetriableException.of(known);
    }
    return Outcomes.unchecked(fault);
  }

  private void open() {
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    term = new Term<>(opener.open(this::hasSeat, failure::complete), failure);
    if (playing.isStopping()) {
      end();
    }
  }

  private synchronized void end() {
    Term<T> ending = term;
    term = null;
    if (ending != null) {
      try (Parts parts = new Parts()) {
        parts.add(ending.part());
      }
    }
  }
}
