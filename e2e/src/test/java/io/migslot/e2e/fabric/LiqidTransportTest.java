package io.migslot.e2e.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.placement.fabric.FabricException.Kind;
import io.migslot.placement.fabric.liqid.LiqidFabric;
import io.migslot.placement.fabric.liqid.LiqidSettings;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad replies and bad settings give short errors, and the credentials stay out of them. */
class LiqidTransportTest extends LiqidRig {
  private static final String FIRST_READ = "GET fabric/id";
  private static final String USER = "operator7";
  private static final String PASSWORD = "operator7-pässword";
  private static final String TOKEN =
      Base64.getEncoder().encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8));

  @TempDir Path secret;

  static Stream<String> malformed() {
    return Stream.of(
        "",
        "null",
        "[]",
        "<html>",
        "{\"response\":{\"data\":[",
        "{\"response\":{\"data\":[]}}",
        "{\"response\":{\"data\":{},\"code\":0}}",
        "{\"response\":{\"data\":[],\"code\":0,\"errors\":\"bad\"}}",
        "{\"response\":{\"data\":[],\"code\":0,\"errors\":[null]}}",
        "{\"response\":{\"data\":[],\"code\":1,\"errors\":[{\"message\":null}]}}",
        "{\"response\":{\"data\":[null],\"code\":0}}",
        "{\"response\":{\"data\":[1e99999999999],\"code\":0}}",
        "[".repeat(10_000));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("malformed")
  void aMalformedReplyIsNotAnEmptyFabric(String body) {
    relay.on("GET status/gpu?filter=false", call -> call.reply(200, body));

    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory)).hasMessageStartingWith("Liqid: ");
  }

  @ParameterizedTest
  @CsvSource({
    "0x14a00, 0x14g00, valid dev_id",
    "0x14a00, 0x14b00, twice",
    "0x20f1, 0x120f1, valid did",
    "'\"mach_id\":\"n/a\"', '\"mach_id\":null', valid mach_id",
    "'\"mach_id\":\"n/a\"', '\"mach_id\":\"99\"', not among the machines",
    "'\"grp_id\":1', '\"grp_id\":\"1\"', valid grp_id"
  })
  void aBadFieldIsNamed(String from, String to, String why) {
    sim.addSpare(CARD);
    relay.rule = call -> call.rewrite(body -> body.replace(from, to));

    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory)).hasMessageContaining(why);
  }

  @Test
  void nullDataIsAnEmptyList() {
    var before = fabric.inventory();
    relay.rule = call -> call.rewrite(body -> body.replace("\"data\":[]", "\"data\":null"));

    assertThat(fabric.inventory()).isEqualTo(before);
  }

  @Test
  void anEndlessBodyIsCutOff() {
    relay.on(
        FIRST_READ,
        call -> {
          call.exchange.sendResponseHeaders(200, 0);
          var chunk = new byte[1 << 16];
          while (true) call.exchange.getResponseBody().write(chunk);
        });

    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory)).hasMessageContaining("4194304");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStalledReplyTimesOut(boolean afterHeaders) {
    restart(BRIEF, AMPLE);
    relay.on(
        FIRST_READ,
        call -> {
          if (afterHeaders) {
            call.exchange.sendResponseHeaders(200, 100);
            call.exchange.getResponseBody().write('{');
            call.exchange.getResponseBody().flush();
          }
          call.stall();
        });

    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory))
        .hasMessageMatching(".*(in time|timed out).*");
  }

  @Test
  void aCommandThatStaysPendingTimesOut() {
    restart(AMPLE, BRIEF);
    sim.commit(Commit.ACCEPTED_THEN_FAILURE);
    relay.on("GET command/3", call -> call.rewrite(body -> body.replace("FAILURE", "Pending")));

    assertThat(attachFails(Kind.UNAVAILABLE)).hasMessageContaining("commit");

    assertNothingOpen();
  }

  @Test
  void aFailedPollDoesNotCancelTheCommit() {
    sim.commit(Commit.ACCEPTED_THEN_SUCCESS);
    relay.on(
        "GET command/3",
        call -> {
          relay.heal();
          call.reply(500, "");
        });

    attach();

    assertThat(sim.log()).endsWith(COMMIT + " a: ok");
  }

  @Test
  void aCommitThatTheInventoryNeverShowsIsNoAttach() {
    restart(AMPLE, BRIEF);
    relay.rule =
        call -> call.rewrite(body -> body.replace("\"mach_id\":\"1\"", "\"mach_id\":\"n/a\""));

    assertThat(attachFails(Kind.UNAVAILABLE)).hasMessageContaining("commit");
  }

  @Test
  void followsNoRedirectAndNoLinkToAnotherOrigin() throws Exception {
    try (var elsewhere = new Relay(sim.url())) {
      sim.commit(Commit.ACCEPTED_THEN_FAILURE);
      relay.on(
          COMMIT,
          call -> call.rewrite(body -> body.replace(relay.url() + "/", elsewhere.url() + "/")));
      assertThat(attachFails(Kind.UNAVAILABLE)).hasMessageContaining("no link on");
      assertNothingOpen();

      relay.on(
          FIRST_READ,
          call -> {
            call.exchange.getResponseHeaders().set("Location", elsewhere.url() + "/");
            call.reply(307, "");
          });
      assertThat(attachFails(Kind.UNAVAILABLE)).hasMessageContaining("redirects");

      assertThat(elsewhere.calls).isEmpty();
    }
  }

  @Test
  void readsTheCredentialsAtEachRequest() throws IOException {
    sim.requireBasic(USER, "newer");
    sim.commit(Commit.ACCEPTED_THEN_SUCCESS);
    assertThat(attachFails(Kind.UNAVAILABLE)).hasMessageContaining("HTTP 401");
    signIn();
    assertNoSecret(attachFails(Kind.UNAVAILABLE), "check the Director's user name and password");

    Files.delete(secret.resolve("password"));
    assertNoSecret(attachFails(Kind.UNAVAILABLE), secret.resolve("password").toString());
    Files.writeString(secret.resolve("password"), "newer\n");
    attach();

    assertAttachedOnce();
  }

  @Test
  void credentialsThatThePeerRepeatsAreHidden() throws IOException {
    signIn();
    var echo = "denied\\n" + USER + " " + PASSWORD + " " + TOKEN + " " + "x".repeat(100_000);

    relay.on(
        OPEN,
        call ->
            call.reply(
                409, "{\"response\":{\"code\":5,\"errors\":[{\"message\":\"" + echo + "\"}]}}"));
    assertNoSecret(attachFails(Kind.BUSY), "code 5: denied *** *** *** xxx");
    relay.on(FIRST_READ, call -> call.reply(200, TOKEN));
    assertNoSecret(attachFails(Kind.UNAVAILABLE), "envelope");
  }

  @Test
  void anInterruptEndsTheCallAndIsKept() {
    Thread.currentThread().interrupt();

    attachFails(Kind.UNAVAILABLE);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(relay.calls).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "director:8080",
        "ftp://director",
        "http://director/liqid/api/v2",
        "http://director?x",
        "http://director:99999",
        "http://u:" + USER + "@director"
      })
  void refusesAUrlThatIsNotAnOrigin(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> new LiqidSettings(URI.create(url), null, null, AMPLE, AMPLE, Duration.ZERO))
        .withMessageContaining("http://director:8080")
        .withMessageNotContaining(USER);
  }

  @Test
  void refusesATimeoutOfZero() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> restart(AMPLE, Duration.ZERO))
        .withMessageContaining("commit PT0S");
  }

  private void signIn() throws IOException {
    Files.writeString(secret.resolve("username"), USER);
    Files.writeString(secret.resolve("password"), PASSWORD);
    fabric =
        new LiqidFabric(new LiqidSettings(relay.url(), 7, secret, AMPLE, AMPLE, Duration.ZERO));
  }

  private static void assertNoSecret(Throwable failure, String expected) {
    var trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).contains(expected).doesNotContain(USER, "pässword", TOKEN);
  }
}
