package io.migslot.e2e.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.placement.fabric.FabricException.Kind;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** Each way to sign in survives a rotation, and shows its secrets nowhere. */
class LiqidCredentialsTest extends LiqidRig {
  private static final String USER = "operator7";
  private static final String PASSWORD = "operator7-pässword";
  private static final String TOKEN =
      Base64.getEncoder().encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8));
  private static final String LOGIN = "POST digest/one";

  @TempDir Path secret;

  @BeforeEach
  void signIn() throws IOException {
    sim.requireBasic(USER, PASSWORD);
    Files.writeString(secret.resolve("username"), USER);
    Files.writeString(secret.resolve("password"), PASSWORD);
    restart("credentials-dir=" + secret);
  }

  @ParameterizedTest
  @ValueSource(strings = {"basic", "api-key"})
  void aRotatedPasswordNeedsNoRestart(String auth) throws IOException {
    restart("auth=" + auth);
    sim.commit(Commit.ACCEPTED_THEN_SUCCESS);
    fabric.inventory();
    sim.requireBasic(USER, "newer");
    sim.revokeKeys();
    assertNoSecret(goFails(Kind.UNAVAILABLE), "HTTP 401; check the credentials");

    Files.delete(secret.resolve("password"));
    assertNoSecret(goFails(Kind.UNAVAILABLE), secret.resolve("password") + " is missing");
    Files.writeString(secret.resolve("password"), "newer\n");
    go();

    assertDoneOnce();
  }

  @ParameterizedTest
  @ValueSource(strings = {"basic", "api-key"})
  void aDirectorThatAsksForNothingTakesThemToo(String auth) {
    restart("auth=" + auth);
    sim.requireNothing();

    go();

    assertDoneOnce();
  }

  @Test
  void makesOneKeyInPlaceOfAStaleOneAndDeletesItAtClose() {
    sim.createKey("one");
    sim.createKey("theirs");
    useOwnKey();

    go();
    assertThat(relay.calls)
        .filteredOn(call -> call.header("Authorization") != null)
        .extracting(call -> call.name)
        .containsExactly("DELETE digest/one", LOGIN);
    fabric.close();

    assertThat(sim.keyLabels()).containsExactly("theirs");
  }

  @Test
  void theDefaultLabelIsStableForAHost() {
    restart("auth=api-key");
    fabric.inventory();
    restart();
    fabric.inventory();

    assertThat(sim.keyLabels()).singleElement().asString().matches("migslot-.+");
  }

  @ParameterizedTest
  @EnumSource(names = ".*CANCEL", mode = EnumSource.Mode.MATCH_NONE)
  void aKeyRevokedInMidSequenceCostsOnlyALogin(Step step) {
    useOwnKey();
    for (var each : List.of(Trip.BORROW_AND_ATTACH, Trip.DETACH_AND_RETURN)) {
      prepare(each);
      // So that a poll meets the revocation too.
      if (step == Step.COMMIT) sim.commit(Commit.ACCEPTED_THEN_SUCCESS);
      sim.revokeKeysAfter(step);

      go();

      assertThat(sim.log()).hasSize(6);
      assertDoneOnce();
    }
    assertThat(logins()).isEqualTo(4);
  }

  @Test
  void aRotationReplacesAKeyThatStillWorks() throws IOException {
    useOwnKey();
    fabric.inventory();
    var old = lastKey();

    sim.requireBasic(USER, "newer");
    Files.writeString(secret.resolve("password"), "newer");
    fabric.inventory();

    assertThat(lastKey()).isNotEqualTo(old);
    assertThat(sim.keyLabels()).containsExactly("one");
  }

  @Test
  void threadsShareOneLogin() {
    useOwnKey();
    fabric.inventory();
    sim.revokeKeys();

    var readers = IntStream.range(0, 8).mapToObj(_ -> inBackground(fabric::inventory)).toList();
    readers.forEach(reader -> reader.join());

    assertThat(logins()).isEqualTo(2);
  }

  @Test
  void aKeyWhoseReplyWasLostIsDeletedAtClose() {
    useOwnKey();
    relay.on(LOGIN, Relay.Call::deliver);
    assertNoSecret(goFails(Kind.UNAVAILABLE), "create the API key one");
    assertThat(sim.keyLabels()).containsExactly("one");

    fabric.close();

    assertThat(sim.keyLabels()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "7", "\"\"", "\"pässword\\r\\nX-Other: 1\""})
  void aBadKeyFromTheDirectorIsNotUsed(String key) {
    useOwnKey();
    var body = "{\"response\":{\"code\":0,\"data\":[{\"digest_key\":" + key + "}]}}";
    relay.on(LOGIN, call -> call.reply(200, body));

    assertNoSecret(goFails(Kind.UNAVAILABLE), "no valid digest_key");
  }

  @Test
  void aKeyInTheSecretIsUsedAsItIsAndNeverDeleted() throws IOException {
    useOwnKey();
    Files.writeString(secret.resolve("api-key"), "pässword\nand more");
    assertNoSecret(goFails(Kind.UNAVAILABLE), "X-API-Key is not fit for a header");
    Files.writeString(secret.resolve("api-key"), "revoked");
    assertNoSecret(goFails(Kind.UNAVAILABLE), "HTTP 401");

    Files.writeString(secret.resolve("api-key"), sim.createKey("given") + "\n");
    Files.delete(secret.resolve("password"));
    go();
    assertDoneOnce();
    fabric.close();

    assertThat(sim.keyLabels()).containsExactly("given");
    assertThat(relay.calls).allMatch(call -> call.header("Authorization") == null);
  }

  @Test
  void secretsThatThePeerRepeatsAreHidden() {
    useOwnKey();
    relay.on(OPEN, this::echo);

    assertNoSecret(goFails(Kind.BUSY), "code 5: denied *** *** *** *** xxx");

    relay.on("GET fabric/id", call -> call.reply(200, TOKEN));
    assertNoSecret(goFails(Kind.UNAVAILABLE), "envelope");
  }

  @Test
  void aFailedLogoutIsLoggedWithNoSecret() {
    useOwnKey();
    fabric.inventory();
    relay.rule = this::echo;
    var logger = (Logger) LoggerFactory.getLogger("io.migslot");
    var log = new ListAppender<ILoggingEvent>();
    log.start();
    logger.addAppender(log);

    fabric.close();
    logger.detachAppender(log);

    assertThat(log.list.toString())
        .contains("delete the API key one", "denied *** *** *** *** xxx")
        .doesNotContain(USER, TOKEN, lastKey());
  }

  private void echo(Relay.Call call) throws IOException {
    var text = String.join(" ", USER, PASSWORD, TOKEN, lastKey(), "x".repeat(100_000));
    call.reply(
        409, "{\"response\":{\"code\":5,\"errors\":[{\"message\":\"denied\\n" + text + "\"}]}}");
  }

  private void useOwnKey() {
    restart("auth=api-key", "key-label=one");
  }

  private String lastKey() {
    return relay.calls.getLast().header("X-API-Key");
  }

  private long logins() {
    return relay.calls.stream().filter(call -> call.name.equals(LOGIN)).count();
  }

  private static void assertNoSecret(Throwable failure, String expected) {
    var trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).contains(expected).doesNotContain(USER, "pässword", TOKEN);
  }
}
