package io.freshet.core.connector;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A database's address as the user gave it. Printing it never shows the password. */
public record DatabaseUrl(String secretText) {
  private static final Pattern SCHEME = Pattern.compile("^(?:jdbc:)?([a-zA-Z][a-zA-Z0-9]*):");
  private static final Pattern PASSWORD_PARAMETER =
      Pattern.compile("(?is)(password\\s*=).*?(?=&\\w+=|$)");
  private static final Pattern PASSWORD_BEFORE_HOST =
      Pattern.compile("(?s)^((?:[\\w:]*//)?+[^:/]*:).*@");

  /** The scheme in lower case, without {@code jdbc:}; empty if there is none. */
  public String scheme() {
    Matcher matcher = SCHEME.matcher(secretText);
    return matcher.find() ? matcher.group(1).toLowerCase(Locale.ROOT) : "";
  }

  @Override
  public String toString() {
    String text = PASSWORD_PARAMETER.matcher(secretText).replaceAll("$1***");
    return PASSWORD_BEFORE_HOST.matcher(text).replaceFirst("$1***@");
  }
}
