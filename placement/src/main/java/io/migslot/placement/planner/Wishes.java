package io.migslot.placement.planner;

import io.migslot.core.geometry.GpuModel;
import io.migslot.core.geometry.Profile;
import io.migslot.core.geometry.ProfileName;
import io.migslot.core.request.DeviceLabels;
import io.migslot.core.request.GpuRequest;
import java.util.List;
import java.util.stream.Stream;

/** Which devices of one node would satisfy a request, were they free. */
record Wishes(GpuRequest request, NodeView node) {
  /** The profiles of this GPU that the pod would take for one unit of a resource. */
  List<Profile> profiles(Board board, String resource) {
    return Stream.concat(board.model().profiles().stream(), Stream.of(board.model().whole()))
        .filter(profile -> accepts(board, profile, resource))
        .toList();
  }

  boolean accepts(Board board, Profile profile, String resource) {
    var pin = request.gpuPin();
    if (pin != null && !pin.equalsIgnoreCase(board.id())) return false;
    var named = ProfileName.fromResource(resource);
    if (named.isPresent() && !named.get().equals(profile.name())) return false;
    var model = board.model();
    // A bare nvidia.com/gpu means a whole GPU. A slice takes naming its product, or pinning it.
    boolean pinned = !request.migPins().isEmpty();
    boolean asWholeProduct =
        named.isPresent() || pinned || profile.name().equals(ProfileName.WHOLE);
    boolean asSliceProduct =
        request.selector().products().contains(DeviceLabels.product(model, profile));
    return (asWholeProduct && selects(model, model.whole()))
        || (asSliceProduct && selects(model, profile));
  }

  private boolean selects(GpuModel model, Profile described) {
    return request
        .selector()
        .matches(node.name(), DeviceLabels.over(node.labels(), model, described));
  }
}
