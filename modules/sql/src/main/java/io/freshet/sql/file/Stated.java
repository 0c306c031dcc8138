package io.freshet.sql.file;

import io.freshet.sql.token.Place;

/** What a clause says, and where. */
public record Stated<T>(T value, Place place) {}
