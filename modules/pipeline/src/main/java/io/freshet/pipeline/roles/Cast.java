package io.freshet.pipeline.roles;

import io.freshet.log.definition.Definition;
import io.freshet.pipeline.peers.CaptureDesk;
import io.freshet.pipeline.peers.Definitions;
import io.freshet.pipeline.peers.Member;
import io.freshet.pipeline.peers.Peers;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.peers.SinkDesk;
import io.freshet.pipeline.refresh.Sink;
import io.freshet.topology.streams.ComputeStatus;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The roles of this process, as far as they have been started. */
public final class Cast implements Peers.Self {
  private static final String NAME = ManagementFactory.getRuntimeMXBean().getName();

  private final List<Role> roles;
  private volatile @Nullable Definitions definitions;
  private volatile @Nullable Tenure<Lead> capture;
  private volatile @Nullable Tenure<Sink> sink;
  private volatile @Nullable Computing computing;
  private final AtomicBoolean shown = new AtomicBoolean();

  public Cast(Set<Role> roles) {
    this.roles = roles.stream().sorted().toList();
  }

  public void follow(Definitions stored, Consumer<Throwable> onFailure) {
    definitions = stored;
    stored.start(onFailure);
  }

  public Tenure<Lead> capture(Tenure<Lead> tenure) {
    capture = tenure;
    return tenure;
  }

  @Override
  public Optional<CaptureDesk> capture() {
    return lead().map(CaptureDesk.class::cast);
  }

  public Tenure<Sink> sink(Tenure<Sink> tenure) {
    sink = tenure;
    return tenure;
  }

  @Override
  public Optional<SinkDesk> sink() {
    return Optional.ofNullable(sink).flatMap(Tenure::current).map(SinkDesk.class::cast);
  }

  public void compute(Computing share, Consumer<Throwable> onFailure) {
    computing = share;
    share.start(onFailure);
  }

  public Optional<Lead> lead() {
    return Optional.ofNullable(capture).flatMap(Tenure::current);
  }

  /** The pipeline's; empty until there is one. */
  public Optional<Definition> definition() {
    return lead()
        .map(Lead::definition)
        .or(() -> Optional.ofNullable(definitions).flatMap(Definitions::current));
  }

  /** Notes that a target has shown one of the views. */
  public void noteShown() {
    shown.set(true);
  }

  /** Whether it is known that no view has gone live since this process started. */
  public boolean hasShownNothing() {
    return roles.contains(Role.SINK) && !shown.get();
  }

  @Override
  public Member member() {
    Optional<Computing> share = Optional.ofNullable(computing);
    Optional<ComputeStatus> topology = share.flatMap(Computing::status);
    List<Role> active =
        roles.stream()
            .filter(
                role ->
                    switch (role) {
                      case CAPTURE -> capture().isPresent();
                      case COMPUTE -> topology.filter(ComputeStatus::isRunning).isPresent();
                      case SINK -> sink().isPresent();
                    })
            .toList();
    List<String> troubles =
        Stream.of(
                Stream.ofNullable(capture).flatMap(Tenure::troubles),
                Stream.ofNullable(sink).flatMap(Tenure::troubles),
                share.flatMap(Computing::trouble).stream(),
                Optional.ofNullable(definitions).flatMap(Definitions::trouble).stream())
            .flatMap(Function.identity())
            .toList();
    return new Member(
        NAME,
        roles,
        active,
        topology.map(status -> status.active().size()).orElse(0),
        topology.map(status -> status.standby().size()).orElse(0),
        troubles,
        share.flatMap(Computing::loss).orElse(null),
        share.map(Computing::stateBytes).orElse(Map.of()));
  }
}
