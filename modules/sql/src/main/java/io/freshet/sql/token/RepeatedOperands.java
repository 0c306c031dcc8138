package io.freshet.sql.token;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/**
 * Refuses a BETWEEN or IN that tests the result of another, too many levels deep. The source writes
 * the tested value out twice at each level, and cannot be interrupted while it does, so this comes
 * before it sees the statement.
 */
final class RepeatedOperands {
  private static final Set<String> OPENING = Set.of("(", "[", "case");
  private static final Set<String> CLOSING = Set.of(")", "]", "end");
  private static final Set<String> REPEATING = Set.of("between", "symmetric", "in");
  private static final Set<String> SEPARATING =
      Set.of(",", "and", "or", "when", "then", "else", "select", "where", "on", "having");

  /** The levels within one pair of brackets: of the operand at hand, and the most of any. */
  private static final class Levels {
    int operand;
    int most;

    void reach(int levels) {
      operand = Math.max(operand, levels);
      most = Math.max(most, levels);
    }
  }

  private RepeatedOperands() {}

  static void check(List<Token> statement) {
    Deque<Levels> enclosing = new ArrayDeque<>();
    Levels levels = new Levels();
    for (Token token : statement) {
      if (token.isAny(OPENING)) {
        enclosing.push(levels);
        levels = new Levels();
      } else if (token.isAny(CLOSING) && !enclosing.isEmpty()) {
        enclosing.getFirst().reach(levels.most);
        levels = enclosing.pop();
      } else if (token.isAny(SEPARATING)) {
        levels.operand = 0;
      } else if (token.isAny(REPEATING)) {
        levels.reach(levels.operand + 1);
        if (levels.most > Limits.REPEATED_OPERANDS) {
          throw Limits.exceeded(
              token.place(),
              "BETWEEN and IN test each other's results more than %d deep",
              Limits.REPEATED_OPERANDS);
        }
      }
    }
  }
}
