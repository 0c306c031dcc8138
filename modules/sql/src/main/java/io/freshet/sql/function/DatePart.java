package io.freshet.sql.function;

import java.util.Arrays;
import java.util.Locale;
import java.util.function.Predicate;

/** The units that {@code extract} and {@code date_trunc} take. */
enum DatePart {
  MICROSECOND("us usec usecs useconds microsecon"),
  MILLISECOND("ms msec msecs mseconds millisecon"),
  SECOND("s sec secs second seconds"),
  MINUTE("m min mins minute minutes"),
  HOUR("h hr hrs hour hours"),
  DAY("d day days"),
  WEEK("w week weeks"),
  MONTH("mon mons month months"),
  QUARTER("qtr quarter"),
  YEAR("y yr yrs year years"),
  DECADE("dec decs decade decades"),
  CENTURY("c cent century centuries"),
  MILLENNIUM("mil mils millennium millennia"),
  ISOYEAR("isoyear"),
  EPOCH("epoch"),
  DOW("dow"),
  ISODOW("isodow"),
  DOY("doy"),
  TIMEZONE("timezone");

  /** PostgreSQL reads only so many letters of a unit. */
  private static final int SIGNIFICANT = 10;

  private final String spellings;

  DatePart(String spellings) {
    this.spellings = spellings;
  }

  /** The unit that a call's first argument names, which must be an allowed one. */
  static DatePart of(Site site, Predicate<DatePart> allowed) {
    String name = site.constant(0, "unit");
    String word = Strings.first(name.toLowerCase(Locale.ROOT), SIGNIFICANT);
    return Arrays.stream(values())
        .filter(unit -> Strings.split(unit.spellings, " ").contains(word) && allowed.test(unit))
        .findFirst()
        .orElseThrow(
            () ->
                new NotFastException(
                    site.name() + " of " + site.type(1).name() + " with the unit '" + name + "'",
                    null));
  }

  boolean isWithin(DatePart first, DatePart last) {
    return compareTo(first) >= 0 && compareTo(last) <= 0;
  }
}
