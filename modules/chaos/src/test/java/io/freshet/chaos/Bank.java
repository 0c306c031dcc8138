package io.freshet.chaos;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The source's state after any number of transfers, worked out without a database. It only goes
 * forward.
 */
final class Bank {
  private final long seed;
  private final long[] balances = new long[Transfer.ACCOUNTS];
  private final int[] branches = new int[Transfer.ACCOUNTS];
  private final Deque<Transfer> recent = new ArrayDeque<>();
  private long transfers;
  private long turnover;

  Bank(long seed) {
    this.seed = seed;
    Arrays.fill(balances, Transfer.OPENING_BALANCE);
    Arrays.setAll(branches, account -> account % Transfer.BRANCHES);
  }

  void advanceTo(long number) {
    while (transfers < number) {
      Transfer transfer = Transfer.of(seed, ++transfers);
      balances[transfer.payer()] -= transfer.amount();
      balances[transfer.payee()] += transfer.amount();
      turnover += transfer.amount();
      if (transfer.newBranch() != Transfer.STAYS) {
        branches[transfer.payer()] = transfer.newBranch();
      }
      if (transfer.interest()) {
        Arrays.setAll(balances, account -> balances[account] + 1);
      }
      recent.addLast(transfer);
      if (recent.size() > Transfer.RECENT) {
        recent.removeFirst();
      }
    }
  }

  Stream<String> clock() {
    return Stream.of(String.valueOf(transfers));
  }

  Stream<String> accounts() {
    return IntStream.range(0, balances.length)
        .mapToObj(id -> id + " " + branches[id] + " " + balances[id]);
  }

  Stream<String> perBranch() {
    Map<Integer, LongSummaryStatistics> sums = new HashMap<>();
    for (int id = 0; id < balances.length; id++) {
      sums.computeIfAbsent(branches[id], unused -> new LongSummaryStatistics())
          .accept(balances[id]);
    }
    return sums.entrySet().stream()
        .map(
            branch ->
                "b%d %d %d %d"
                    .formatted(
                        branch.getKey(),
                        branch.getValue().getCount(),
                        branch.getValue().getSum(),
                        branch.getValue().getMax()));
  }

  Stream<String> payers() {
    return recent.stream().map(transfer -> "b" + branches[transfer.payer()]);
  }

  Stream<String> receipts() {
    return Stream.of(transfers + " " + turnover);
  }
}
