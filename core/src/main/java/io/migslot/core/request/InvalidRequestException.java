package io.migslot.core.request;

/** The pod asks for something that no cluster could give. The message names the field and fix. */
public final class InvalidRequestException extends RuntimeException {
  public InvalidRequestException(String message) {
    super(message);
  }
}
