package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.named;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.crd.AttachmentReason;
import io.migslot.core.crd.AttachmentStatus.Phase;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.fabric.Card;
import io.migslot.e2e.fabric.SimLiqid;
import io.migslot.e2e.workload.Workload;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What the scenarios about the fabric's pool share. */
abstract class PoolScenario extends Scenario {
  static final String A100 = Fleet.A100;

  /** Both nodes reach the pool, and have no GPU of their own. */
  static Fleet bare(String... pool) {
    return new Fleet(
        List.of(new Fleet.Node(A, List.of(), true), new Fleet.Node(B, List.of(), true)),
        List.of(pool));
  }

  /** Fills an A100, on this node. */
  static Workload large(String name, String node) {
    return named(name)
        .selecting("7g.40gb", BUSY)
        .edit(pod -> pod.editSpec().addToNodeSelector("kubernetes.io/hostname", node).endSpec());
  }

  GpuAttachment await(Phase phase) {
    return await(phase.code(), each -> each.phase() == phase);
  }

  GpuAttachment await(Phase phase, AttachmentReason reason) {
    return await(
        phase.code() + " for " + reason.code(),
        each -> each.phase() == phase && each.progress().gives(reason));
  }

  private GpuAttachment await(String what, Predicate<GpuAttachment> wanted) {
    return eventually("an attachment to be " + what)
        .until(() -> attachments().stream().filter(wanted).findFirst(), Optional::isPresent)
        .orElseThrow();
  }

  void awaitPhases(Phase... phases) {
    eventually("the attachments' phases")
        .untilAsserted(
            () ->
                assertThat(attachments())
                    .extracting(GpuAttachment::phase)
                    .containsExactlyInAnyOrder(phases));
  }

  /** Returns once the device can be claimed as the fabric now describes it. */
  void hideSerials() {
    cluster.liqid().serials(SimLiqid.Serials.NULL);
    eventually("the serial numbers to go")
        .until(
            () ->
                attachments().stream().filter(each -> each.getSpec().serial() == null).count()
                    == cluster.pool().size());
  }

  Card awaitWithheld(int index) {
    return eventually("the fabric to connect a card")
        .until(cluster.ports()::withheld, cards -> cards.size() > index)
        .get(index);
  }

  /** Returns a card that the host has and cannot see. The executor's one rescan is over by then. */
  Card awaitUnseen() {
    var card = awaitWithheld(0);
    eventually("the rescan")
        .until(() -> driver.log().stream().anyMatch(line -> line.contains(" rescan ")));
    driver.plugUnseen(card.modelKey(), card.uuid(), card.serial());
    return card;
  }

  void patchGpu(String uuid, String jsonPatch) {
    cluster
        .kubectl("patch", "gpu", Gpu.nameOf(uuid), "--type=json", "--patch=" + jsonPatch)
        .orThrow();
  }
}
