package io.freshet.log.call;

import io.freshet.core.call.Replies;
import io.freshet.core.call.Service;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One process's end of the calls topic. Every process hears everything: the one that offers a
 * call's service answers it, and both sides give a sign of life each second. Lines are numbered, so
 * a caller that has missed one fails instead of going on without it.
 *
 * <p>One thread calls {@link #listen} all the time, and any may do the rest.
 */
public final class Switchboard implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration BEAT = Duration.ofSeconds(1);
  private static final Duration SILENCE = Duration.ofSeconds(10);

  /** A caller that lets more lines than this wait is cut off. */
  private static final int MAX_LINES = 10_000;

  private record Notice(String text, long heardNanos) {}

  private final String instance;
  private final Function<String, @Nullable Service> services;
  private final Post post;
  private final Map<String, BlockingQueue<Envelope>> asked = new ConcurrentHashMap<>();
  private final Map<String, Answer> answering = new ConcurrentHashMap<>();
  private final Map<String, Notice> notices = new ConcurrentSkipListMap<>();
  private long beatNanos = System.nanoTime();

  /**
   * Joins the topic at its end.
   *
   * @param services gives the service of a name, if this process offers it now
   */
  public Switchboard(
      Cluster cluster,
      Topics topics,
      String instance,
      Function<String, @Nullable Service> services) {
    this.instance = instance;
    this.services = services;
    this.post = new Post(cluster, topics.calls());
  }

  /** Tells the others how this process stands. */
  public void announce(String text) {
    post.send(Envelope.of(Envelope.Kind.NOTICE, instance, text));
  }

  /** The last notices of the other processes that have been heard from within a time. */
  public List<String> notices(Duration within) {
    return notices.values().stream()
        .filter(notice -> !hasPassed(within, notice.heardNanos()))
        .map(Notice::text)
        .toList();
  }

  /**
   * Calls a service, and hands over its answer's lines until that ends or is no longer wanted.
   *
   * @throws RetriableException if nobody answers, or the answer breaks off
   */
  public void call(String service, String request, BooleanSupplier wanted, Consumer<String> lines)
      throws InterruptedException {
    String id = UUID.randomUUID().toString();
    BlockingQueue<Envelope> replies = new LinkedBlockingQueue<>(MAX_LINES);
    asked.put(id, replies);
    try {
      post.send(new Envelope(Envelope.Kind.ASK, id, service, request));
      long heard = System.nanoTime();
      for (long number = 0; wanted.getAsBoolean(); ) {
        Envelope reply = replies.poll(POLL.toMillis(), TimeUnit.MILLISECONDS);
        heard = reply == null ? heard : System.nanoTime();
        if (reply == null
            ? hasPassed(SILENCE, heard)
            : reply.kind() != Envelope.Kind.WORKING && !reply.text().startsWith(number + " ")) {
          throw new RetriableException(
              ErrorCode.PIPELINE_UNREACHABLE,
              "another process of the pipeline did not answer through Kafka",
              "See that Kafka works, and that each role has a process. It is safe to call again.",
              null);
        } else if (reply != null && reply.kind() == Envelope.Kind.END) {
          return;
        } else if (reply != null && reply.kind() == Envelope.Kind.LINE) {
          lines.accept(reply.text().substring((number++ + " ").length()));
        }
      }
    } finally {
      asked.remove(id);
    }
  }

  /** Deals with what arrives within a moment. */
  public void listen() {
    post.receive(POLL).forEach(this::hear);
    if (hasPassed(BEAT, beatNanos)) {
      beatNanos = System.nanoTime();
      notices.values().removeIf(notice -> hasPassed(SILENCE, notice.heardNanos()));
      asked.keySet().forEach(id -> post.send(Envelope.of(Envelope.Kind.WAITING, id, "")));
      answering.keySet().forEach(id -> post.send(Envelope.of(Envelope.Kind.WORKING, id, "")));
    }
  }

  @Override
  public void close() {
    post.close();
  }

  private void hear(Envelope envelope) {
    switch (envelope.kind()) {
      case NOTICE -> {
        if (!envelope.id().equals(instance)) {
          notices.put(envelope.id(), new Notice(envelope.text(), System.nanoTime()));
        }
      }
      case ASK ->
          Optional.ofNullable(services.apply(envelope.service()))
              .ifPresent(service -> answer(service, envelope));
      case WAITING ->
          Optional.ofNullable(answering.get(envelope.id()))
              .ifPresent(answer -> answer.heardNanos = System.nanoTime());
      case WORKING, LINE, END ->
          Optional.ofNullable(asked.get(envelope.id()))
              .ifPresent(replies -> replies.offer(envelope));
    }
  }

  private void answer(Service service, Envelope call) {
    Answer answer = new Answer(call.id());
    answering.put(call.id(), answer);
    Thread thread =
        new Thread(
            () -> {
              try {
                service.answer(call.text(), answer);
                answer.write(Envelope.Kind.END, "");
              } finally {
                answering.remove(call.id());
              }
            },
            "freshet-answer");
    thread.setDaemon(true);
    thread.start();
  }

  private static boolean hasPassed(Duration time, long sinceNanos) {
    return System.nanoTime() - sinceNanos > time.toNanos();
  }

  private final class Answer implements Replies {
    private final String id;
    private volatile long heardNanos = System.nanoTime();
    private volatile boolean broken;
    private long number;

    Answer(String id) {
      this.id = id;
    }

    @Override
    public void send(String line) {
      write(Envelope.Kind.LINE, line);
    }

    @Override
    public boolean isOpen() {
      return !broken && !hasPassed(SILENCE, heardNanos);
    }

    synchronized void write(Envelope.Kind kind, String line) {
      try {
        post.send(Envelope.of(kind, id, number++ + " " + line));
      } catch (FreshetException | IllegalStateException kafkaIsAwayOrClosed) {
        broken = true;
      }
    }
  }
}
