package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.Life.FINISHES;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.nameless;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.workload.PodHandle;
import io.migslot.e2e.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The kubelet names no pod when it allocates, so a crowd is where devices would get swapped. */
class BurstIT extends Scenario {
  private static final String SMALL = "nvidia.com/mig-1g.5gb";

  @BeforeEach
  void withRoomForAll() {
    given(
        fleet(
            List.of(Fleet.A100, Fleet.A100, Fleet.A100),
            List.of(),
            List.of(Fleet.A100, Fleet.A100)));
  }

  @Test
  void fourteenNamelessPodsOfMixedProfilesEachSeeTheirOwnInstance() {
    var profiles = new ArrayList<>(Collections.nCopies(8, "1g.5gb"));
    profiles.addAll(List.of("2g.10gb", "2g.10gb", "2g.10gb", "3g.20gb", "3g.20gb", "4g.20gb"));
    Collections.shuffle(profiles, new Random(14));

    var pods =
        atOnce(profiles.stream().map(profile -> nameless().selecting(profile, BUSY)).toList());

    pods.forEach(this::running);
    assertThat(pods).extracting(PodHandle::sees).doesNotHaveDuplicates();
    assertThat(kinds(pods.stream().map(PodHandle::sees).collect(Collectors.joining(","))))
        .isEqualTo(profiles.stream().map(profile -> Fleet.A100 + "/" + profile).toList());
  }

  @Test
  void initContainersSidecarsAndFinishedPodsGetTheirOwnEvenWhilePodResourcesIsOverloaded() {
    var workloads = new ArrayList<Workload>();
    for (var profile : List.of("1g.5gb", "2g.10gb", "1g.5gb")) {
      workloads.add(nameless().selecting(profile, BUSY).init("init", GPU, 1));
      workloads.add(nameless().selecting(profile, FINISHES));
      workloads.add(nameless().init("init", SMALL, 1).container("main", "cpu", 0, IDLE));
    }
    workloads.add(nameless().sidecar("sidecar", SMALL).requesting("1g.5gb", BUSY));
    workloads.add(nameless().requesting("3g.20gb", BUSY).container("second", SMALL, 1, BUSY));
    workloads.add(nameless().init("init", SMALL, 1).container("main", SMALL, 2, BUSY));

    List<PodHandle> pods;
    try (var kubelet = new KubeletSockets(cluster, A);
        var overload = kubelet.overload()) {
      pods = atOnce(workloads);
      for (var pod : pods) pod.awaitPhase(finishes(pod) ? "Succeeded" : "Running");
      assertThat(overload.refusals()).as("calls that the kubelet's limit refused").isPositive();
    }

    var inUse = new ArrayList<String>();
    for (var pod : pods) {
      var spec = pod.get().getSpec();
      var seen = new TreeSet<String>();
      for (var container :
          Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream())
              .toList()) {
        var limit = container.getResources().getLimits().entrySet().iterator().next();
        var devices = List.of(pod.sees(container.getName()).split(","));
        if (limit.getKey().equals("cpu")) {
          assertThat(devices).containsExactly("void");
          continue;
        }
        assertThat(devices).hasSize(limit.getValue().getNumericalAmount().intValue());
        boolean ended = finishes(pod) || container.getName().equals("init");
        if (!ended) inUse.addAll(devices);
        seen.addAll(devices);
      }
      assertThat(seen).as(pod.name()).containsExactlyInAnyOrder(pod.reportedDevices().split(","));
    }
    assertThat(inUse).hasSize(9).doesNotHaveDuplicates();
    awaitBusy(9);
  }

  private static boolean finishes(PodHandle pod) {
    return pod.get().getSpec().getContainers().getFirst().getCommand().getLast().endsWith("true");
  }

  private List<PodHandle> atOnce(List<Workload> workloads) {
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      return workloads.stream()
          .map(workload -> CompletableFuture.supplyAsync(() -> create(workload), threads))
          .toList()
          .stream()
          .map(CompletableFuture::join)
          .toList();
    }
  }
}
