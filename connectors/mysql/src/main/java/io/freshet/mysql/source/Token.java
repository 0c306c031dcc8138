package io.freshet.mysql.source;

import io.freshet.core.source.Position;
import io.freshet.mysql.binlog.Place;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a stream resumes.
 *
 * @param stamp that of the place's file
 */
record Token(Place place, String stamp) {
  private static final Pattern FORM = Pattern.compile("(?s)1 (\\S+) (\\d{1,18}) (.*\\.\\d{1,10})");

  /** Empty for a position of another kind of source. */
  static Optional<Token> of(Position position) {
    Matcher parts = FORM.matcher(position.token());
    return parts.matches()
        ? Optional.of(
            new Token(new Place(parts.group(3), Long.parseLong(parts.group(2))), parts.group(1)))
        : Optional.empty();
  }

  Position at(long order) {
    return new Position(order, "1 " + stamp + " " + place.offset() + " " + place.file());
  }
}
