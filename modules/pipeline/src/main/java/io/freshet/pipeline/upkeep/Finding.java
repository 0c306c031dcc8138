package io.freshet.pipeline.upkeep;

import io.freshet.core.error.FreshetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** What is known of one thing that a pipeline needs. Checks add to it as they go. */
public final class Finding {
  /** How the thing stands. */
  public enum Outcome {
    OK,
    FAULT,
    /** It could not be checked, or not in full. */
    SKIPPED;

    /** The name that users see. */
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final String subject;
  private final List<FreshetException> faults = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<String> needs = new ArrayList<>();
  private String detail = "";
  private boolean skipped;

  public Finding(String subject) {
    this.subject = subject;
  }

  /** Returns what a check gives or, if it throws, notes the fault. */
  public <T> Optional<T> attempt(Supplier<T> check) {
    try {
      return Optional.of(check.get());
    } catch (FreshetException fault) {
      fail(fault);
      return Optional.empty();
    }
  }

  /** Runs a check, and notes its fault. */
  public void check(Runnable check) {
    try {
      check.run();
    } catch (FreshetException fault) {
      fail(fault);
    }
  }

  public void describe(String text) {
    detail = text;
  }

  public void skip(String why) {
    skipped = true;
    detail = why;
  }

  /** Notes the statements or commands with which an administrator provides what is needed. */
  public void require(List<String> statements) {
    needs.addAll(statements);
  }

  public List<String> needs() {
    return List.copyOf(needs);
  }

  public void warn(String warning) {
    warnings.add(warning);
  }

  public void fail(FreshetException fault) {
    if (faults.stream().noneMatch(known -> known.getMessage().equals(fault.getMessage()))) {
      faults.add(fault);
    }
  }

  public String subject() {
    return subject;
  }

  public Outcome outcome() {
    return !faults.isEmpty() ? Outcome.FAULT : skipped ? Outcome.SKIPPED : Outcome.OK;
  }

  public String detail() {
    return detail;
  }

  public List<FreshetException> faults() {
    return List.copyOf(faults);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }
}
