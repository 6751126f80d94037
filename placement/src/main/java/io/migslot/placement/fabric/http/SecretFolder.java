package io.migslot.placement.fabric.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Optional;

/**
 * A mounted Secret, read at each use so that a rotation needs no restart. The redactor learns every
 * value read, and an exception's message holds none.
 */
public record SecretFolder(Path dir, Redactor redactor) {
  private static final int MAX_FILE = 4096;

  /** Compare two to learn of a rotation. */
  public record Login(String user, String password) {
    /** The value of an {@code Authorization} header. */
    public String basic() {
      return "Basic " + token();
    }

    private String token() {
      return Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    @Override
    public String toString() {
      return "***";
    }
  }

  /** From the files {@code username} and {@code password}. */
  public Login login() throws IOException {
    var login = new Login(required("username"), required("password"));
    if (login.user().contains(":")) {
      throw new IOException(dir.resolve("username") + " must not hold a colon");
    }
    redactor.hide(login.token());
    return login;
  }

  /** Empty if the Secret has no such key. */
  public Optional<String> value(String key) throws IOException {
    var file = dir.resolve(key);
    byte[] bytes;
    try (var in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_FILE + 1);
    } catch (NoSuchFileException _) {
      return Optional.empty();
    } catch (IOException e) {
      throw new IOException("cannot read " + file + ": " + e, e);
    }
    // A Secret made from a file usually ends in a line break that nobody meant.
    var value = new String(bytes, UTF_8).replaceFirst("\r?\n\\z", "");
    if (value.isEmpty() || bytes.length > MAX_FILE) {
      throw new IOException(file + " must hold 1 to " + MAX_FILE + " bytes");
    }
    redactor.hide(value);
    return Optional.of(value);
  }

  private String required(String key) throws IOException {
    return value(key)
        .orElseThrow(
            () -> new IOException(dir.resolve(key) + " is missing; add that key to the Secret"));
  }
}
