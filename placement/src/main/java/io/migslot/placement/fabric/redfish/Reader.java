package io.migslot.placement.fabric.redfish;

import static io.migslot.placement.fabric.redfish.Peer.FAILURES;

import io.migslot.placement.fabric.http.Deadline;
import io.migslot.placement.fabric.http.Outcome;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Reads that share one deadline. */
record Reader(Service service, Deadline deadline) {
  private static final int MOST_PAGES = 1000;
  private static final int MOST_MEMBERS = 10_000;

  Resource get(Link link) {
    return Resource.of(service.peer(), link, fetch(link));
  }

  /** Empty if it is gone, which a member may be by the time it is read. */
  Optional<Resource> find(Link link) {
    var outcome = fetch(link);
    return outcome instanceof Outcome.Answered answer && answer.status() == 404
        ? Optional.empty()
        : Optional.of(Resource.of(service.peer(), link, outcome));
  }

  /** Keeps only what is parsed from each member. The collection's count is not trusted. */
  <T> List<T> members(Link collection, Function<Resource, T> parse) {
    var members = new LinkedHashSet<Link>();
    var pages = new HashSet<Link>();
    for (var next = Optional.of(collection); next.isPresent(); ) {
      var page = get(next.get());
      if (!pages.add(page.self())) throw page.malformed("comes twice among its collection's pages");
      if (!page.has("/Members")) throw page.invalid("/Members");
      members.addAll(page.links("/Members"));
      if (pages.size() > MOST_PAGES || members.size() > MOST_MEMBERS) {
        throw page.malformed(
            "is past %d pages or %d members of a collection".formatted(MOST_PAGES, MOST_MEMBERS));
      }
      next = page.href("/Members@odata.nextLink");
    }
    return members.stream().flatMap(member -> find(member).map(parse).stream()).toList();
  }

  private Outcome fetch(Link link) {
    var outcome = service.send("GET", link, null, deadline);
    if (outcome instanceof Outcome.Answered || deadline.left(Duration.ofDays(1)).isPositive()) {
      return outcome;
    }
    throw FAILURES.unavailable(
        "the service was not read in time; check it, or raise %s.inventory-timeout"
            .formatted(RedfishSettings.PREFIX));
  }
}
