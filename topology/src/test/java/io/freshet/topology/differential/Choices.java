package io.freshet.topology.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The decisions that make a query, as a tree that can be replayed. Zero is always the simplest
 * decision and stands in for any that is missing, so every pruning of a tree is a simpler query.
 */
final class Choices {
  /** The decisions made for one part of a query, and its own parts. */
  record Tree(String label, List<Integer> draws, List<Tree> parts) {
    static Tree empty(String label) {
      return new Tree(label, new ArrayList<>(), new ArrayList<>());
    }

    /** Trees that are a little or a lot simpler, the bolder cuts first. */
    List<Tree> prunings() {
      List<Tree> simpler = new ArrayList<>(List.of(empty(label)));
      descendants().filter(part -> part.label.equals(label)).forEach(simpler::add);
      for (int i = 0; i < draws.size(); i++) {
        if (draws.get(i) > 0) {
          simpler.add(new Tree(label, replaced(draws, i, 0), parts));
        }
        if (draws.get(i) > 1 && draws.get(i) < 4) {
          simpler.add(new Tree(label, replaced(draws, i, draws.get(i) - 1), parts));
        }
      }
      for (int i = 0; i < parts.size(); i++) {
        for (Tree part : parts.get(i).prunings()) {
          simpler.add(new Tree(label, draws, replaced(parts, i, part)));
        }
      }
      return simpler;
    }

    private Stream<Tree> descendants() {
      return parts.stream().flatMap(part -> Stream.concat(Stream.of(part), part.descendants()));
    }

    private static <T> List<T> replaced(List<T> list, int index, T element) {
      List<T> copy = new ArrayList<>(list);
      copy.set(index, element);
      return copy;
    }
  }

  private final Random random;
  private Tree given;
  private Tree made = Tree.empty("");

  private Choices(Random random, Tree given) {
    this.random = random;
    this.given = given;
  }

  static Choices random(long seed) {
    return new Choices(new Random(seed), Tree.empty(""));
  }

  static Choices replaying(Tree tree) {
    return new Choices(null, tree);
  }

  Tree made() {
    return made;
  }

  int below(int bound) {
    int place = made.draws().size();
    int draw;
    if (random != null) {
      draw = random.nextInt(bound);
    } else {
      draw = place < given.draws().size() ? given.draws().get(place) % bound : 0;
    }
    made.draws().add(draw);
    return draw;
  }

  boolean oneIn(int cases) {
    return below(cases) == cases - 1;
  }

  <T> T pick(List<T> options) {
    return options.get(below(options.size()));
  }

  String pick(String... options) {
    return pick(List.of(options));
  }

  /** Makes a part whose decisions stay its own when those around it change. */
  <T> T part(String label, Supplier<T> maker) {
    Tree outerGiven = given;
    Tree outerMade = made;
    long earlier = made.parts().stream().filter(part -> part.label().equals(label)).count();
    given =
        given.parts().stream()
            .filter(part -> part.label().equals(label))
            .skip(earlier)
            .findFirst()
            .orElse(Tree.empty(label));
    made = Tree.empty(label);
    T result = maker.get();
    outerMade.parts().add(made);
    given = outerGiven;
    made = outerMade;
    return result;
  }

  /** Between so many parts of one kind. */
  <T> List<T> some(int least, int most, Supplier<T> maker) {
    List<T> made = new ArrayList<>();
    for (int left = least + below(most - least + 1); left > 0; left--) {
      made.add(maker.get());
    }
    return made;
  }
}
