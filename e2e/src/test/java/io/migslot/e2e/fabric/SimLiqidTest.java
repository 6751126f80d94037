package io.migslot.e2e.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.fabric.SimLiqid.Errors;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The simulator's own rules, over plain HTTP, so that a lenient one cannot excuse the client. */
class SimLiqidTest {
  private static final Card CARD = new Card("a100-40gb", "20f1", "GPU-1", "1320001");
  private static final String POOL =
      "{\"grp_id\":1,\"fabr_id\":7,\"coordinates\":{\"rack\":0,\"shelf\":0,\"node\":4}}";

  private final List<String> plugged = new CopyOnWriteArrayList<>();
  private final SimLiqid sim =
      SimLiqid.start(0, new RecordingHosts(plugged, new CopyOnWriteArrayList<>()));
  private final HttpClient http = HttpClient.newHttpClient();
  private JsonNode a;
  private JsonNode b;

  @BeforeEach
  void compose() throws Exception {
    sim.addMachine("a");
    sim.addMachine("b");
    sim.addSpare(CARD);
    a = data("machine?mach_name=a").get(0);
    b = data("machine?mach_id=2").get(0);
  }

  @AfterEach
  void stop() {
    sim.close();
    http.close();
  }

  @Test
  void oneMachineEditLocksTheWholeFabric() throws Exception {
    assertThat(post("relate/gpu", relator(0))).isEqualTo(409);
    assertThat(post("fabric/edit", b)).isEqualTo(200);

    assertThat(
            List.of(
                post("fabric/edit", a),
                post("fabric/edit", b),
                post("pool/edit", POOL),
                post("relate/gpu", relator(0)),
                post("fabric/reprogram", a),
                post("fabric/edit/cancel", a)))
        .containsOnly(409);
    assertThat(post("fabric/edit/cancel", b)).isEqualTo(200);
    assertThat(sim.editOpen()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStagedAttachShowsOnlyIfSwitchedOnAndACancelDiscardsIt(boolean visible) throws Exception {
    sim.stagedVisible(visible);
    post("fabric/edit", a);
    post("relate/gpu", relator(0));

    assertThat(owners("grp_id=1")).containsExactly(visible ? "1" : "n/a");
    post("fabric/edit/cancel", a);
    assertThat(owners("grp_id=1")).containsExactly("n/a");
    assertThat(plugged).isEmpty();
  }

  @Test
  void aGpuGoesFromTheSystemPoolToAMachineAndBackToTheGroup() throws Exception {
    sim.addToSystemPool(new Card("a30", "20b7", "GPU-2", "1320002"));
    assertThat(data("status/gpu?filter=true").findValuesAsString("name")).containsExactly("gpu1");
    post("fabric/edit", a);
    assertThat(post("relate/gpu", relator(1))).isEqualTo(500);
    post("fabric/edit/cancel", a);

    post("pool/edit", POOL);
    post("predevice/gpu", relator(1).get("groupDeviceRelator"));
    post("pool/done", POOL);
    change("POST", 1);
    assertThat(plugged).containsExactly("a GPU-2");
    assertThat(owners("grp_id=1")).containsExactly("n/a", "1");
    sim.groupListsFreeOnly(true);
    assertThat(owners("grp_id=1")).containsExactly("n/a");
    assertThat(owners("grp_id=1&mach_id=1")).containsExactly("1");

    change("DELETE", 1);
    assertThat(owners("grp_id=1")).containsExactly("n/a", "n/a");
    assertThat(sim.attaches()).isEqualTo(1);
  }

  @Test
  void refusesARelatorWithNoBodyOrNoType() throws Exception {
    post("fabric/edit", a);
    var relator = relator(0);
    ((ObjectNode) relator.findPath("deviceStatus")).remove("type");

    assertThat(send("DELETE", "relate/gpu", "").statusCode()).isEqualTo(400);
    assertThat(post("relate/gpu", relator)).isEqualTo(400);
    assertThat(sim.log().getLast()).isEqualTo("POST relate/gpu gpu0 a: refused, type is missing");
  }

  @ParameterizedTest
  @CsvSource({
    "STATUS_WITH_ENVELOPE, 409, 9004",
    "OK_WITH_CODE, 200, 9004",
    "NOT_JSON, 500, <html>"
  })
  void deliversErrorsInThreeWays(Errors errors, int status, String text) throws Exception {
    sim.errors(errors);

    var reply = send("POST", "fabric/reprogram", a);

    assertThat(reply.statusCode()).isEqualTo(status);
    assertThat(reply.body()).contains(text);
  }

  @Test
  void noticesWhenAClientCancelsAnAdministratorsEdit() throws Exception {
    sim.openAdministratorEdit("a");

    assertThat(post("fabric/edit/cancel", a)).isEqualTo(200);
    assertThat(sim.administratorEditCancelled()).isTrue();
  }

  @Test
  void noticesTheSameOfAPoolEditWhichKeepsNoMachineEditOut() throws Exception {
    sim.openAdministratorPoolEdit();
    assertThat(post("pool/edit", POOL)).isEqualTo(409);
    change("POST", 0);
    assertThat(plugged).hasSize(1);
    assertThat(sim.administratorEditCancelled()).isFalse();

    assertThat(post("pool/cancel", POOL)).isEqualTo(200);
    assertThat(sim.administratorEditCancelled()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSlowCommitCannotBeCancelledAndEndsWithItsGate(boolean released) throws Exception {
    sim.commit(SimLiqid.Commit.ACCEPTED_THEN_SUCCESS);
    var commit = sim.slowCommit();
    change("POST", 0);

    assertThat(post("fabric/edit/cancel", a)).isEqualTo(409);
    assertThat(plugged).isEmpty();
    if (released) commit.release();
    else commit.drop();

    assertThat(plugged).hasSize(released ? 1 : 0);
    assertThat(sim.editOpen()).isEqualTo(!released);
  }

  @Test
  void clearingKeepsOnlyTheMachines() throws Exception {
    change("POST", 0);
    sim.openAdministratorEdit("a");
    sim.down(true);

    sim.clear();

    assertThat(send("GET", "status/gpu", "").body())
        .isEqualTo("{\"response\":{\"data\":[],\"errors\":null,\"code\":0}}");
    assertThat(data("machine")).containsExactly(a, b);
    assertThat(sim.log()).isEmpty();
    assertThat(sim.attaches()).isZero();
    assertThat(sim.editOpen()).isFalse();
  }

  private void change(String method, int gpu) throws Exception {
    post("fabric/edit", a);
    send(method, "relate/gpu", relator(gpu));
    post("fabric/reprogram", a);
  }

  private JsonNode relator(int gpu) throws Exception {
    var relator = JsonMapper.shared().createObjectNode().set("machine", a);
    relator
        .putObject("groupDeviceRelator")
        .set("deviceStatus", data("status/gpu?filter=false").get(gpu))
        .set("group", data("group").get(0));
    return relator;
  }

  private List<String> owners(String query) throws Exception {
    return data("predevice?dev_type=gpu&" + query).findValues("mach_id").stream()
        .map(JsonNode::stringValue)
        .toList();
  }

  private JsonNode data(String path) throws Exception {
    return JsonMapper.shared().readTree(send("GET", path, "").body()).at("/response/data");
  }

  private int post(String path, Object body) throws Exception {
    return send("POST", path, body).statusCode();
  }

  private HttpResponse<String> send(String method, String path, Object body) throws Exception {
    var request =
        HttpRequest.newBuilder(sim.url().resolve("/liqid/api/v2/" + path))
            .header("Content-Type", "application/json")
            .method(method, BodyPublishers.ofString(body.toString()));
    return http.send(request.build(), BodyHandlers.ofString());
  }
}
