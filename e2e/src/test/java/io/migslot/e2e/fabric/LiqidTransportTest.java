package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.placement.fabric.FabricException.Kind;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad replies give short errors. */
class LiqidTransportTest extends LiqidRig {
  private static final String FIRST_READ = "GET fabric/id";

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
    restart("request-timeout=" + BRIEF);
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
    restart("commit-timeout=" + BRIEF);
    sim.commit(Commit.ACCEPTED_THEN_FAILURE);
    relay.on("GET command/1", call -> call.rewrite(body -> body.replace("FAILURE", "Pending")));

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("commit");

    assertNothingOpen();
  }

  @Test
  void aFailedPollDoesNotCancelTheCommit() {
    sim.commit(Commit.ACCEPTED_THEN_SUCCESS);
    relay.on(
        "GET command/1",
        call -> {
          relay.heal();
          call.reply(500, "");
        });

    go();

    assertThat(sim.log()).endsWith(COMMIT + " a: ok");
  }

  @Test
  void aCommitThatTheInventoryNeverShowsIsNoAttach() {
    restart("commit-timeout=" + BRIEF);
    relay.rule =
        call -> call.rewrite(body -> body.replace("\"mach_id\":\"1\"", "\"mach_id\":\"n/a\""));

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("not in the inventory");
    assertThat(journal.note).endsWith("committed");

    relay.heal();
    restart();
    go();
    assertThat(sim.log()).hasSize(3);
    assertDoneOnce();
  }

  @Test
  void followsNoRedirectAndNoLinkToAnotherOrigin() throws Exception {
    try (var elsewhere = new Relay(sim.url())) {
      sim.commit(Commit.ACCEPTED_THEN_FAILURE);
      relay.on(
          COMMIT,
          call -> call.rewrite(body -> body.replace(relay.url() + "/", elsewhere.url() + "/")));
      assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("no link on");
      assertNothingOpen();

      relay.on(
          FIRST_READ,
          call -> {
            call.exchange.getResponseHeaders().set("Location", elsewhere.url() + "/");
            call.reply(307, "");
          });
      assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("redirects");

      assertThat(elsewhere.calls).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://127.0.0.1:PORT/",
        "http://u:p@127.0.0.1:PORT/",
        "//127.0.0.1:OTHER/",
        "",
        "::"
      })
  void followsNoLinkThatOnlyResemblesTheOrigin(String start) throws Exception {
    try (var elsewhere = new Relay(sim.url())) {
      var link =
          start
              .replace("PORT", "" + relay.url().getPort())
              .replace("OTHER", "" + elsewhere.url().getPort());
      sim.commit(Commit.ACCEPTED_THEN_FAILURE);
      relay.on(COMMIT, call -> call.rewrite(body -> body.replace(relay.url() + "/", link)));

      assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("no link on");

      assertThat(elsewhere.calls).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "<html>", "{\"response\":{\"data\":[]}}"})
  void aMalformedReplyToAWriteIsNotASuccess(String body) {
    relay.on(STAGE, call -> call.reply(200, body));

    assertThat(goFails(Kind.UNAVAILABLE)).hasMessageContaining("envelope");

    assertThat(sim.log()).containsExactly(OPEN + " a: ok", CANCEL + " a: ok");
    assertNothingOpen();
  }

  @Test
  void anInterruptEndsTheCallAndIsKept() {
    Thread.currentThread().interrupt();

    goFails(Kind.UNAVAILABLE);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(relay.calls).isEmpty();
  }
}
