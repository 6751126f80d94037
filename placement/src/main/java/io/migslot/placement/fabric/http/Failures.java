package io.migslot.placement.fabric.http;

import io.migslot.core.Text;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import org.jspecify.annotations.Nullable;

/**
 * Makes a back end's exceptions, so that each message is one line of bounded length. A peer's text
 * must pass through {@link Redactor#quote} first.
 *
 * @param fabric the name that starts each message
 */
public record Failures(String fabric) {
  private static final int MAX_MESSAGE = 500;

  public FabricException unavailable(String message) {
    return of(Kind.UNAVAILABLE, message);
  }

  public FabricException of(Kind kind, String message) {
    return of(kind, message, null);
  }

  /** The cause is not cleaned, so it must not come from the peer. */
  public FabricException of(Kind kind, String message, @Nullable Throwable cause) {
    return new FabricException(kind, Text.line(fabric + ": " + message, MAX_MESSAGE), cause);
  }
}
