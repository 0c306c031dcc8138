package io.freshet.pipeline.capture;

import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import io.freshet.log.definition.Definition;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.stage.Stage;
import io.freshet.pipeline.views.ViewSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Writes the source's changes to the changes topic, one {@link Session} after another. */
public final class Capture implements AutoCloseable {
  /** What capture works with. */
  public record Parts(
      Source source, ViewSet views, boolean prepareSource, Cluster cluster, Topics topics) {}

  private final Parts parts;
  private final Stage stage = new Stage("capture");
  private final Backlog backlog = new Backlog();
  private volatile Session session;

  /**
   * Prepares the source and writes the definition, but does not yet stream.
   *
   * @param needsRefill says, given the pipeline's id, whether every view must start anew
   */
  public Capture(Parts parts, Predicate<String> needsRefill) {
    this.parts = parts;
    this.session = Session.open(parts, Set.of(), needsRefill);
  }

  public void start(Consumer<Throwable> onFailure) {
    stage.start(this::attempt, onFailure);
  }

  public Definition definition() {
    return session.definition();
  }

  public Backlog backlog() {
    return backlog;
  }

  public Optional<String> trouble() {
    return stage.trouble();
  }

  /** Names the present, after a look at the catalog. Empty while capture is between sessions. */
  public Optional<Position> mark() {
    Session current = session;
    try {
      current.checkCatalog();
      return current.isOver() ? Optional.empty() : Optional.of(current.mark());
    } catch (RetriableException sourceIsAway) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    stage.close();
    session.close();
  }

  private void attempt() throws InterruptedException {
    if (session.isOver()) {
      session = Session.open(parts, session.misfits(), pipelineId -> false);
    }
    try (Session current = session) {
      current.run(stage, backlog);
    } catch (RuntimeException fault) {
      // A migration can fail a load or the stream before the catalog check has seen it.
      if (fault instanceof RetriableException || !session.catalogHasChanged()) {
        throw fault;
      }
    }
  }
}
