package io.freshet.core.text;

/** Text that is not a value of its type. The message is the one that PostgreSQL gives. */
public final class InvalidValueException extends IllegalArgumentException {
  public InvalidValueException(String message) {
    super(message);
  }

  public static InvalidValueException syntax(String type, String text) {
    return new InvalidValueException(
        "invalid input syntax for type " + type + ": \"" + text + "\"");
  }

  /** For the types of which the source reads more spellings than we do. */
  static InvalidValueException unusual(String type, String text) {
    return new InvalidValueException(
        "invalid input syntax for type %s: \"%s\" (Freshet reads only the usual spellings)"
            .formatted(type, text));
  }
}
