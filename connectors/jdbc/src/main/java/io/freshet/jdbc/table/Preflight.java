package io.freshet.jdbc.table;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Shape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Finds, without changing anything, what would keep a pipeline from writing its views. */
public final class Preflight {
  private final Books books;
  private final List<FreshetException> faults = new ArrayList<>();
  private final Map<Place, ViewName> users = new HashMap<>();

  public Preflight(Books books) {
    this.books = books;
  }

  public List<FreshetException> faults(List<ViewTable> views) throws SQLException {
    faults.addAll(books.session().obstacles());
    // Without its privileges, the claims cannot even be read.
    boolean readable =
        faults.stream().noneMatch(fault -> fault.code() == ErrorCode.PRIVILEGE_MISSING)
            && collect(books::exist);
    for (ViewTable view : views) {
      for (Blueprint table : Blueprint.allOf(view, books.database())) {
        check(table, readable);
      }
    }
    return faults;
  }

  private void check(Blueprint table, boolean readable) throws SQLException {
    if (collect(() -> requireNames(table))
        && readable
        && collect(() -> Ownership.requireAvailable(books, table))
        && table.kind() == Claim.Kind.PREBUILT) {
      collect(new Prebuilt(books, table)::requireFit);
    }
  }

  /** Notes the fault that a check throws, and returns whether there was none. */
  private boolean collect(Schema.Work check) throws SQLException {
    try {
      check.run();
      return true;
    } catch (RetriableException e) {
      throw e;
    } catch (FreshetException e) {
      faults.add(e);
      return false;
    }
  }

  /** Throws {@link ErrorCode#BAD_VIEWS_FILE} unless the view's tables can bear their names. */
  void requireNames(ViewTable view) {
    Blueprint.allOf(view, books.database()).forEach(this::requireNames);
  }

  private void requireNames(Blueprint table) {
    ViewName view = table.view().name();
    Place place = table.place();
    ViewName namesake = users.put(place.folded(), view);
    if (namesake != null) {
      throw badView(
          "views %s and %s would share the table %s in the target %s"
              .formatted(namesake, view, place, books.database().label()),
          "Rename one of them, by more than its case.");
    }
    if (place.folded().name().startsWith(Place.RESERVED)
        || place.folded().schema().equals(Place.RESERVED)) {
      throw badView(
          "view " + view + " has a name that Freshet keeps for itself",
          "Give it one that does not start with " + Place.RESERVED + ".");
    }
    if (Math.max(place.name().length(), Objects.requireNonNullElse(view.schema(), "").length())
        > Books.LONGEST_NAME) {
      throw badView(
          "view %s needs a name of more than %d characters".formatted(view, Books.LONGEST_NAME),
          "Give the view a shorter name.");
    }
    requireName(view, "table", place.name());
    table.indexes().forEach(index -> requireName(view, "index", requireNonNull(index.name())));
    if (table.columns().isEmpty()) {
      throw badView(
          "view " + view + " has no columns, and the target's tables need one",
          "Give the view a column.");
    }
    Map<String, String> names = new HashMap<>();
    Shape.HIDDEN.forEach(name -> names.put(name, name));
    for (Column column : table.columns()) {
      requireName(view, "column", column.name());
      String alike = names.put(Place.fold(column.name()), column.name());
      if (alike != null) {
        throw badView(
            alike.startsWith(Place.RESERVED)
                ? "view %s has a column %s, a name that Freshet keeps for itself"
                    .formatted(view, alike)
                : "view %s has the columns %s and %s, which the target %s takes for one"
                    .formatted(view, alike, column.name(), books.database().label()),
            "Leave the column out, or give it another name with AS.");
      }
      if (books.database().rowAddress().equals(Optional.of(Place.fold(column.name())))
          && table.key().isEmpty()) {
        throw badView(
            "view %s has a column %s, which hides the target's own numbering of rows"
                .formatted(view, column.name()),
            "Give the column another name with AS.");
      }
    }
  }

  private void requireName(ViewName view, String what, String name) {
    Optional<String> objection = books.database().objection(name);
    if (objection.isPresent()) {
      throw badView(
          "view %s needs the %s %s in the target %s, but that name %s"
              .formatted(view, what, name, books.database().label(), objection.get()),
          "Give the " + what + " another name.");
    }
  }

  private static FreshetException badView(String message, String fix) {
    return new FreshetException(ErrorCode.BAD_VIEWS_FILE, message, fix);
  }
}
