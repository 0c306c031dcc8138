package io.freshet.pipeline.peers;

import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.target.ViewName;
import java.util.List;
import java.util.Map;

/** What the commands ask of the sink. Arguments and results cross Kafka as JSON. */
public interface SinkDesk {
  /** One for each target, in the settings' order. */
  List<TargetReport> report();

  /**
   * Refreshes a deferred group in a target. False if it has no writer, or that is replaced first.
   */
  boolean refresh(String target, long group, Demand demand) throws InterruptedException;

  /** Has the next write try again the views whose tables refused their rows. */
  void retryRefused();

  /** A view's last refreshes, the newest first, by the label of each target that answers. */
  Map<String, List<PastRefresh>> history(ViewName view, int most);

  /** Drops, in every target, views that the definition does not keep. */
  void drop(List<ViewName> views, boolean preserveTables);
}
