package io.migslot.executor.driver;

import org.jspecify.annotations.Nullable;

/** The driver refused or failed. The message names the action and the driver's own words. */
public final class DriverException extends RuntimeException {
  public DriverException(String message) {
    super(message);
  }

  public DriverException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
