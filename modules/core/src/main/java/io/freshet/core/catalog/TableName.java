package io.freshet.core.catalog;

/** A relation's name as the catalog spells it, without quotes. */
public record TableName(String schema, String name) {
  @Override
  public String toString() {
    return schema + "." + name;
  }
}
