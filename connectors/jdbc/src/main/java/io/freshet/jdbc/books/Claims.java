package io.freshet.jdbc.books;

import io.freshet.core.json.Json;
import io.freshet.core.row.Row;
import io.freshet.jdbc.engine.Place;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The claims of all pipelines. Names that differ only in case share one. */
public final class Claims {
  private static final String OF_TABLE = " WHERE schema_name = ? AND name = ?";

  private final Books books;

  public Claims(Books books) {
    this.books = books;
  }

  /** The claim to a name, whether or not its table is still there. */
  public Optional<Claim> to(Place table) {
    return !books.exist()
        ? Optional.empty()
        : books
            .query(
                Ledger.TABLES,
                "SELECT claim FROM #" + OF_TABLE,
                Claims::read,
                table.folded().schema(),
                table.folded().name())
            .stream()
            .findAny();
  }

  public List<Claim> ours() {
    return books.query(
        Ledger.TABLES, "SELECT claim FROM # WHERE pipeline = ?", Claims::read, books.pipeline());
  }

  /** Whether a claim's pipeline has a checkpoint, which a destroyed one has not. */
  public boolean isRunning(Claim claim) {
    return !books
        .query(
            Ledger.CHECKPOINT, "SELECT 1 FROM # WHERE pipeline = ?", row -> true, claim.pipeline())
        .isEmpty();
  }

  public void put(Claim claim) {
    release(claim.place());
    Place name = claim.place().folded();
    books.insert(
        Ledger.TABLES,
        List.of(Row.of(name.schema(), name.name(), claim.pipeline(), Json.write(claim))));
  }

  public void release(Place table) {
    books.update(
        Ledger.TABLES, "DELETE FROM #" + OF_TABLE, table.folded().schema(), table.folded().name());
  }

  private static Claim read(ResultSet row) throws SQLException {
    return Json.read(row.getString(1), Claim.class);
  }
}
