package io.freshet.jdbc.storage;

import io.freshet.core.text.ValueText;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How one column of a target holds a type's values. A <em>cell</em> is a value as it is bound to a
 * statement or read from a result. NULL is never converted.
 *
 * @param type the column's type, as the target's catalog spells it
 * @param clause what follows the type in a definition, such as a collation
 * @param toCell throws {@link UnfitValue} for a value that the column would change
 * @param toValue throws some {@link RuntimeException} for a cell that is no value of the type
 * @param writing SQL that makes the column's value of a cell, which {@code #} stands for
 * @param reading SQL that makes a cell of the column, which {@code #} stands for
 * @param binary whether the cells are {@link Bytes}
 * @param spelling null if the column keeps all of a value's spelling
 * @param sizing null unless the column's scale follows its values
 */
public record Storage(
    String type,
    String clause,
    Function<Object, Object> toCell,
    Function<Object, Object> toValue,
    String writing,
    String reading,
    boolean binary,
    @Nullable Spelling spelling,
    @Nullable Sizing sizing) {
  /** Notes what a column drops of a value's spelling, such as the zero of 1.50. */
  public interface Spelling {
    /** Empty if nothing is dropped. It has no comma. */
    String note(Object value);

    /** Spells the stored value as noted, and never changes what it is worth. */
    Object restore(Object stored, String note);
  }

  /** For decimals of so many digits, of which any number may follow the point. */
  public record Sizing(int digits, IntFunction<Storage> withScale) {}

  public static Storage of(
      String type, Function<Object, Object> toCell, Function<Object, Object> toValue) {
    return new Storage(type, "", toCell, toValue, "#", "#", false, null, null);
  }

  /** One whose cells are the values as PostgreSQL prints them. */
  public static Storage ofText(String type, Type held) {
    return of(
        type, value -> ValueText.format(value, held), cell -> ValueText.parse((String) cell, held));
  }

  public static Storage ofBytes(String type) {
    return new Storage(type, "", value -> value, Bytes.class::cast, "#", "#", true, null, null);
  }

  public Storage withClause(String newClause) {
    return new Storage(
        type, newClause, toCell, toValue, writing, reading, binary, spelling, sizing);
  }

  public Storage through(String newWriting, String newReading) {
    return new Storage(
        type, clause, toCell, toValue, newWriting, newReading, binary, spelling, sizing);
  }

  public Storage noting(@Nullable Spelling newSpelling) {
    return new Storage(
        type, clause, toCell, toValue, writing, reading, binary, newSpelling, sizing);
  }

  public Storage sized(Sizing newSizing) {
    return new Storage(
        type, clause, toCell, toValue, writing, reading, binary, spelling, newSizing);
  }

  /** One that refuses the values that fail a test, for a reason as {@link UnfitValue} takes it. */
  public Storage only(Predicate<Object> fits, String reason) {
    Function<Object, Object> checked =
        value -> {
          if (!fits.test(value)) {
            throw new UnfitValue(reason);
          }
          return toCell.apply(value);
        };
    return new Storage(type, clause, checked, toValue, writing, reading, binary, spelling, sizing);
  }

  public String write(String cell) {
    return writing.replace("#", cell);
  }

  public String read(String column) {
    return reading.replace("#", column);
  }

  /** What follows the column's name in CREATE TABLE. */
  public String definition() {
    return (type + " " + clause).strip();
  }
}
