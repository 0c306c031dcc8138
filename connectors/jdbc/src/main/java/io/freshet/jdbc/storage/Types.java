package io.freshet.jdbc.storage;

import io.freshet.core.catalog.Column;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import java.util.List;
import java.util.Optional;

/** One target's choice of columns for the sources' types. */
public interface Types {
  /** The most natural lossless storage for each column, where those at some places are a key. */
  List<Storage> of(List<Column> columns, List<Integer> key);

  /** The storage of a type in a column that is declared otherwise, if that can serve. */
  Optional<Storage> adopt(Type type, Storage natural, String declared);

  /** For {@link Bytes} of length 16, which an index finds. */
  Storage hash();

  /** Whether such columns can be a primary key that tells all their values apart. */
  boolean holdsKey(List<Storage> key);

  /** Whether statements use an index of several columns to find a row. */
  default boolean seeksCompositeKeys() {
    return true;
  }

  default Storage of(Type type) {
    return of(List.of(new Column("", type, true)), List.of()).get(0);
  }
}
