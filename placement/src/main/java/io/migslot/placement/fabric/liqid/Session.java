package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.http.Redactor;
import io.migslot.placement.fabric.http.Request;
import io.migslot.placement.fabric.http.SecretFolder;
import io.migslot.placement.fabric.http.SecretFolder.Login;
import io.migslot.placement.fabric.http.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sends each request with the credentials that the Secret holds at that moment. Thread-safe. */
final class Session implements Commands.Sender, AutoCloseable {
  private final Redactor redactor = new Redactor();
  private final Transport transport;
  private final @Nullable SecretFolder secret;
  private final @Nullable OwnKey ownKey;

  Session(Commands commands, LiqidSettings settings) {
    var ca = settings.caFile();
    var dir = settings.credentialsDir();
    transport =
        new Transport(
            commands.origin(),
            ca == null ? null : Path.of(ca),
            settings.requestTimeout(),
            redactor);
    secret = dir == null ? null : new SecretFolder(Path.of(dir), redactor);
    ownKey =
        settings.auth() == LiqidSettings.Auth.API_KEY
            ? new OwnKey(commands, this::sendAsItIs, settings)
            : null;
  }

  @Override
  public Reply send(Request request, Duration timeout) {
    if (secret == null) return sendAsItIs(request, timeout);
    try {
      var given = secret.value("api-key");
      if (given.isPresent()) return sendWithKey(request, given.get(), timeout);
      return sendAs(secret.login(), request, timeout);
    } catch (IOException e) {
      return new Reply.Undelivered(false, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void close() {
    if (ownKey != null) ownKey.close();
    transport.close();
  }

  private Reply sendAs(Login login, Request request, Duration timeout) throws IOException {
    if (ownKey == null) return sendAsItIs(request.with("Authorization", login.basic()), timeout);
    var key = ownKey.get(login, null);
    var reply = sendWithKey(request, key, timeout);
    // A denied request had no effect, so even a write may go again.
    return reply instanceof Reply.Undelivered undelivered && undelivered.denied()
        ? sendWithKey(request, ownKey.get(login, key), timeout)
        : reply;
  }

  private Reply sendWithKey(Request request, String key, Duration timeout) {
    redactor.hide(key);
    return sendAsItIs(request.with(OwnKey.HEADER, key), timeout);
  }

  private Reply sendAsItIs(Request request, Duration timeout) {
    return Reply.of(transport.send(request, timeout), redactor);
  }
}
