package io.freshet.topology.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.store.MemoryStore;
import io.freshet.core.store.Store;
import io.freshet.log.frame.Message;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class InboxTest {
  private record Waiting(long epoch, long id) {}

  @Property(tries = 30, seed = "3")
  void eachLaneKeepsItsOrderHoweverManyWait(@ForAll long seed) {
    Random chance = new Random(seed);
    Store store = new MemoryStore();
    Inbox inbox = new Inbox(store);
    Comparator<Waiting> order =
        Comparator.comparingLong(Waiting::epoch).thenComparingLong(Waiting::id);
    List<TreeSet<Waiting>> lanes = List.of(new TreeSet<>(order), new TreeSet<>(order));
    for (long id = 0; id < 4_000; id++) {
      int lane = chance.nextInt(2);
      TreeSet<Waiting> expected = lanes.get(lane);
      boolean growing = id / 1_000 % 2 == 0;
      if (chance.nextInt(10) < (growing ? 8 : 2)) {
        Waiting added = new Waiting(chance.nextInt(5), id);
        expected.add(added);
        inbox.add(lane, added.epoch(), new Message.Loaded(id));
      } else if (expected.isEmpty()) {
        assertThat(inbox.isEmpty(lane)).isTrue();
      } else {
        assertThat(inbox.firstEpoch(lane)).isEqualTo(expected.first().epoch());
        assertThat(inbox.first(lane)).isEqualTo(new Message.Loaded(expected.pollFirst().id()));
        inbox.finishFirst(lane, null);
      }
      if (chance.nextInt(30) == 0) {
        inbox.save();
        inbox = chance.nextInt(5) == 0 ? new Inbox(store) : inbox;
      }
    }
  }
}
