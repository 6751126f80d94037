package io.migslot.e2e.fabric.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.fabric.Card;
import io.migslot.e2e.fabric.SimFabric;
import io.migslot.e2e.fabric.contract.Sabotage.Fault;
import io.migslot.placement.fabric.Fabric.Change;
import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the Javadoc of {@code Fabric} promises, checked the same way for every back end. */
abstract class FabricContract<S extends SimFabric> extends FabricRig<S> {
  /** Makes the simulator answer a change with 202 and a link to poll. */
  abstract void answerWithLinks();

  /** Turns the link to poll, wherever the text has it, into one on that origin. */
  abstract String moveLink(String text, String origin);

  @Test
  void listsEachSpareWithItsModelAndWhoCanReachIt() {
    var second = sim.addSpare(new Card("h100-pcie", "2331", "GPU-2", "1320002"));

    assertThat(fabric.inventory())
        .containsExactlyInAnyOrder(
            new Device(gpu, "20f1", "1320001", null, null, Set.of("a", "b")),
            new Device(second, "2331", "1320002", null, null, Set.of("a", "b")));
    assertThat(sim.log()).isEmpty();
  }

  @Test
  void movesOnlyTheNamedGpuThereAndBackAndOn() {
    sim.addSpare(new Card("h100-pcie", "2331", "GPU-2", "1320002"));
    var before = fabric.inventory();

    attach();
    assertThat(device().machine()).isEqualTo("a");
    assertThat(fabric.inventory()).filteredOn(before::contains).hasSize(1);
    detach();
    assertThat(fabric.inventory()).isEqualTo(before);
    fabric.attach(change("b"), journal);

    assertSettled("+a", "-a", "+b");
  }

  @Test
  void aRepeatWritesNothing() {
    for (var write : List.<Runnable>of(this::attach, this::detach)) {
      write.run();
      var log = sim.log();
      restart(AMPLE, AMPLE);

      write.run();
      settle();

      assertThat(sim.log()).isEqualTo(log);
    }
    assertSettled("+a", "-a");
  }

  @Test
  void waitsForAChangeThatIsAnsweredWithALink() {
    answerWithLinks();

    attach();
    assertSettled("+a");
    detach();
    assertSettled("+a", "-a");
  }

  @Test
  void aGpuOnAnotherMachineIsNeitherTakenNorDetached() {
    fabric.attach(change("b"), journal);
    var log = sim.log();

    assertThat(fails(Kind.REFUSED, this::attach)).hasMessageMatching(".*\\bb\\b.*");
    detach();

    assertThat(sim.log()).isEqualTo(log);
    assertThat(device().machine()).isEqualTo("b");
    assertSettled("+b");
  }

  @Test
  void anUnknownDeviceOrMachineIsRefusedAndHasNothingToDetach() {
    var noDevice = new Change("abc123", "a", null);
    for (var change : List.of(noDevice, change("nowhere"))) {
      assertThat(fails(Kind.REFUSED, () -> fabric.attach(change, journal)))
          .hasMessageContaining(change.equals(noDevice) ? "abc123" : "nowhere");
      fabric.detach(change, journal);
      fabric.settle(change, journal);
    }

    assertThat(sim.log()).isEmpty();
    assertSettled();
  }

  @ParameterizedTest
  @EnumSource
  void anAttachHappensOnceWhicheverWriteFails(Fault fault) {
    atEachWrite(fault, () -> {}, this::attach, () -> repeat(this::attach, "a", "+a"));
  }

  @ParameterizedTest
  @EnumSource
  void aDetachHappensOnceWhicheverWriteFails(Fault fault) {
    atEachWrite(fault, this::attach, this::detach, () -> repeat(this::detach, null, "+a", "-a"));
  }

  @ParameterizedTest
  @EnumSource
  void settleStartsNothingAndLeavesTheTruth(Fault fault) {
    atEachWrite(
        fault,
        () -> {},
        this::attach,
        () -> {
          var seen = plugs.toArray(String[]::new);
          persist(this::settle);
          assertSettled(seen);
          assertThat(device().machine()).isEqualTo(plugs.isEmpty() ? null : "a");
          // Nothing is left open: a change with a journal of its own goes through.
          var other = sim.addSpare(new Card("h100-pcie", "2331", "GPU-2", "1320002"));
          var own = new MemoryJournal();
          persist(() -> fabric.attach(new Change(other, "b", null), own));
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"CRASH_BEFORE", "CRASH_AFTER"})
  void aCrashLosesNoChangeThatWasAnsweredWithALink(Fault fault) {
    atEachWrite(fault, this::answerWithLinks, this::attach, () -> repeat(this::attach, "a", "+a"));
  }

  @Test
  void aFabricThatIsDownIsUnavailableUntilItIsBack() {
    attach();
    sim.down(true);

    fails(Kind.UNAVAILABLE, fabric::inventory);
    fails(Kind.UNAVAILABLE, this::attach);
    fails(Kind.UNAVAILABLE, this::detach);
    assertSettled("+a");

    sim.down(false);
    detach();
    assertSettled("+a", "-a");
  }

  @Test
  void wrongCredentialsFailUntilTheSecretIsRotated() throws Exception {
    sim.requireBasic(USER, "second-pässword");
    assertNoSecret(fails(Kind.UNAVAILABLE, this::attach), "HTTP 401");
    Files.delete(secret.resolve("password"));
    assertNoSecret(fails(Kind.UNAVAILABLE, this::attach), "add that key to the Secret");

    writeSecret("second-pässword");
    attach();

    assertSettled("+a");
  }

  @Test
  void credentialsThatThePeerRepeatsAreHidden() {
    fabric.inventory();
    var sent = new ArrayList<>(List.of(USER, PASSWORD));
    for (var header : List.of("Authorization", "X-Auth-Token")) {
      var value = tap.calls.getLast().header(header);
      if (value != null) sent.add(value.replace("Basic ", ""));
    }
    var errorOfEitherKind =
        """
        {"error": {"message": "%1$s"}, "response": {"code": 5, "errors": [{"message": "%1$s"}]}}
        """
            .formatted("denied\\n" + String.join(" ", sent) + " " + "x".repeat(100_000));
    tap.always(call -> call.reply(500, errorOfEitherKind));

    assertNoSecret(fails(Kind.UNAVAILABLE, fabric::inventory), "denied *** *** *** xxx");
  }

  @Test
  void trustsAPrivateCaOnlyFromItsFile() throws Exception {
    var ca = new PrivateCa();
    startSimulator(ca.serving("127.0.0.1"));
    var file = secret.resolve("ca.crt");

    use(client(new Connection(sim.url(), secret.toString(), null, AMPLE, AMPLE)));
    assertThat(fails(Kind.UNAVAILABLE, this::attach)).hasMessageContaining("CA file");
    Files.writeString(file, new PrivateCa().pem());
    use(client(new Connection(sim.url(), secret.toString(), file.toString(), AMPLE, AMPLE)));
    assertThat(fails(Kind.UNAVAILABLE, this::attach)).hasMessageContaining("CA file");

    Files.writeString(file, ca.pem());
    attach();
    assertSettled("+a");
  }

  @Test
  void refusesACertificateForAnotherHost() throws Exception {
    var ca = new PrivateCa();
    startSimulator(ca.serving("other.example"));
    var file = Files.writeString(secret.resolve("ca.crt"), ca.pem());
    use(client(new Connection(sim.url(), secret.toString(), file.toString(), AMPLE, AMPLE)));

    assertThat(fails(Kind.UNAVAILABLE, this::attach)).hasMessageContaining("certificate's names");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "<html>", "{\"Members\": [", "1e99999999999"})
  void noMalformedReplyPassesForAnEmptyFabricOrADetach(String body) {
    attach();
    tap.calls.clear();
    fabric.inventory();
    var paths = tap.calls.stream().map(call -> call.path).distinct().toList();

    assertThat(paths).hasSizeGreaterThan(2);
    for (var path : paths) {
      tap.on(call -> call.path.equals(path), call -> call.reply(200, body));
      fails(Kind.UNAVAILABLE, fabric::inventory);
    }
    tap.always(call -> call.reply(200, body));
    fails(Kind.UNAVAILABLE, this::detach);
    assertSettled("+a");
  }

  @Test
  void anEndlessReplyIsCutOff() {
    tap.always(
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
    tap.always(
        call -> {
          if (afterHeaders) {
            call.exchange.sendResponseHeaders(200, 100);
            call.exchange.getResponseBody().write('{');
            call.exchange.getResponseBody().flush();
          }
          call.stall();
        });

    assertThat(fails(Kind.UNAVAILABLE, this::attach)).hasMessageMatching(".*(in time|timed out).*");
    assertSettled();
  }

  @Test
  void followsNoLinkOrRedirectToAnotherOrigin() throws Exception {
    var elsewhere = anotherTap();
    restart(AMPLE, BRIEF);
    answerWithLinks();
    var moved = new CopyOnWriteArrayList<String>();
    tap.always(
        call ->
            call.rewrite(
                text -> {
                  var changed = moveLink(text, elsewhere.url().toString());
                  if (!changed.equals(text)) moved.add(changed);
                  return changed;
                }));
    tryOnce(this::attach);
    tap.always(
        call -> {
          call.exchange.getResponseHeaders().set("Location", elsewhere.url() + call.path);
          call.reply(307, "");
        });
    assertThat(fails(Kind.UNAVAILABLE, fabric::inventory)).hasMessageContaining("redirects");
    tap.heal();

    repeat(this::attach, "a", "+a");
    assertThat(moved).isNotEmpty();
    assertThat(elsewhere.calls).isEmpty();
  }

  @Test
  void anInterruptEndsTheCallAndIsKept() {
    Thread.currentThread().interrupt();

    fails(Kind.UNAVAILABLE, this::attach);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(tap.calls).isEmpty();
  }

  private void atEachWrite(Fault fault, Runnable prepare, Runnable write, Runnable recover) {
    restart(AMPLE, BRIEF);
    for (int nth = 1; ; nth++) {
      sim.clear();
      gpu = sim.addSpare(CARD);
      plugs.clear();
      persist(prepare);
      var sabotage = new Sabotage(fault, nth, tap, journal);
      tryOnce(write);
      sabotage.end();
      if (!sabotage.struck()) {
        assertThat(nth).as("set the journal, write, and clear it").isGreaterThan(3);
        return;
      }
      if (fault.fatal()) restart(AMPLE, BRIEF);
      recover.run();
    }
  }

  /** Whether it fails is the back end's choice, but what a result promises is not. */
  private void tryOnce(Runnable write) {
    var before = List.copyOf(plugs);
    try {
      write.run();
      assertThat(journal.edit()).isNull();
    } catch (FabricException e) {
      assertThat(e.kind()).as(e.getMessage()).isNotEqualTo(Kind.REFUSED);
      if (e.kind() == Kind.BUSY && journal.edit() == null) assertThat(plugs).isEqualTo(before);
    } catch (Sabotage.JournalFailure _) {
      // The caller's own exception passes through.
    }
  }

  private void repeat(Runnable write, String machine, String... seen) {
    persist(write);
    assertSettled(seen);
    assertThat(device().machine()).isEqualTo(machine);
    var log = sim.log();
    write.run();
    assertThat(sim.log()).isEqualTo(log);
  }

  /** On a busy machine the brief timeout may run out, so this tries again as placement does. */
  private static void persist(Runnable write) {
    for (int triesLeft = 10; ; triesLeft--) {
      try {
        write.run();
        return;
      } catch (FabricException e) {
        if (e.kind() != Kind.UNAVAILABLE || triesLeft == 0) throw e;
      }
    }
  }

  private static void assertNoSecret(Throwable failure, String expected) {
    var basic = Base64.getEncoder().encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8));
    var trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).contains(expected).doesNotContain(USER, "pässword", basic);
  }
}
