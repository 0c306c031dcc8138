package io.freshet.app.http;

import io.freshet.pipeline.PipelineSettings;

/**
 * Which pipeline an API belongs to.
 *
 * @param source its URL, without a password
 */
public record Identity(String name, String source) {
  public static Identity of(PipelineSettings settings) {
    return new Identity(settings.name(), settings.source().toString());
  }
}
