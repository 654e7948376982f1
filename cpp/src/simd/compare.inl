// How well a drawn view agrees with a frame; fit_kernels.hpp states what each kernel computes.

Agreement compare(const Cells& given, float clutter, const AgreementMaps& given_maps) {
  constexpr float kOutline = 0.3F; // its weight beside the inside's; strangers often share it
  constexpr float kFaint = 0.35F;  // of the mean squared gradient: a weaker one counts for less
  const Cells c = given;
  const AgreementMaps maps = given_maps;
  const std::ptrdiff_t down = c.columns;
  // Until the second pass, two of the maps hold each cell's share of the inside and the outline.
  V strength = 0.0F, area = 0.0F;
  for (int k = 0; k < c.live_count; ++k) {
    const std::ptrdiff_t i = c.live[k];
    const float* const a = c.opacity + i;
    const V around = (at(a + 1) + at(a - 1)) + (at(a + down) + at(a - down));
    const V square = around * around * (1.0F / 16);
    const V inside = square * square * (square * at(c.surround + i));
    const V outline = least_of(around, 1.0F) * at(c.surround + i) - inside;
    put(maps.miss + i, inside);
    put(maps.both + i, outline);
    const Gradient drawn(c.expected + i, down);
    const V weight = inside + kOutline * outline;
    strength += weight * drawn.dot(drawn);
    area += weight;
  }
  const float faint = kFaint * summed(strength) / (summed(area) + 1e-6F) + 1e-12F;
  // The outline says little where the backdrop has edges of its own.
  const float outline = kOutline * faint / (faint + 4 * clutter);
  V misses = 0.0F, boths = 0.0F, drawns = 0.0F;
  for (int k = 0; k < c.live_count; ++k) {
    const std::ptrdiff_t i = c.live[k];
    const V weight = at(maps.miss + i) + outline * at(maps.both + i);
    const Gradient p(c.expected + i, down);
    const Gradient s(c.seen + i, down);
    const V p2 = p.dot(p);
    const V s2 = s.dot(s);
    const auto known = [&](V value) { return if_less(s2, 1e12F, value); };
    const V s_length2 = known(s2) + faint;
    const V rate = 1.0F / ((p2 + faint) * s_length2);
    const V drawn = weight * p2 * s_length2 * rate;
    const V both = known(drawn + weight * s2 * (p2 + faint) * rate);
    const V miss = known(both - (weight + weight) * p.dot(s) * root(rate));
    put(maps.miss + i, miss);
    put(maps.both + i, both);
    put(maps.drawn + i, drawn);
    misses += miss;
    boths += both;
    drawns += drawn;
  }
  return {summed(misses), summed(boths), summed(drawns)};
}

ChromaSums compare_chroma(const Cells& given, const float* red_blue, const float* green,
                          const float* drawn) {
  constexpr float kSolid = 0.9F; // the opacity from which a cell's colour is the object's
  const Cells c = given;
  V seen2 = 0.0F, drawn2 = 0.0F, product = 0.0F, area = 0.0F;
  for (std::ptrdiff_t i = c.begin; i < c.end; i += kLanes) {
    const V a[2] = {0.0F - least_of(at(red_blue + i), 0.0F - at(red_blue + i)), at(green + i)};
    const V b[2] = {at(drawn + i), at(drawn + c.count + i) - 128.0F / 255};
    const V length2 = a[0] * a[0] + a[1] * a[1];
    const auto counted = [&](V value) {
      return if_less(kSolid, at(c.opacity + i), if_known(length2, value));
    };
    seen2 += counted(length2);
    drawn2 += counted(b[0] * b[0] + b[1] * b[1]);
    product += counted(a[0] * b[0] + a[1] * b[1]);
    area += counted(1.0F);
  }
  return {summed(seen2), summed(drawn2), summed(product), summed(area)};
}

void prepare_target(const Cells& given, float gain, const Target& given_target) {
  constexpr float kSolid = 0.97F; // the opacity from which a cell shows the object alone
  constexpr float kStray = 0.2F;  // of the drawing's range: a residual that no view would explain
  const Cells c = given;
  const Target t = given_target;
  for (int k = 0; k < c.live_count; ++k) {
    const std::ptrdiff_t i = c.live[k];
    const V residual = (at(c.seen + i) - at(c.expected + i)) * (1 / gain);
    const Gradient seen(c.seen + i, c.columns);
    const auto inside = [&](V value) {
      return if_less(
          kSolid, at(c.opacity + i),
          if_less(residual * residual, kStray * kStray, if_known(seen.dot(seen), value)));
    };
    const V scale = inside(root(at(c.surround + i)));
    const V x = inside(seen.x) * scale;
    const V y = inside(seen.y) * scale;
    const V u = at(c.u + i);
    const V v = at(c.v + i);
    put(t.values + i, inside(255.0F * (at(c.ink + i) + residual)));
    put(t.scales + i, scale);
    const V free[kFreeTerms] = {scale, x, y, x * u + y * v, x * v - y * u};
    for (int term = 0; term < kFreeTerms; ++term) {
      put(t.free[term] + i, free[term]);
    }
  }
  // Gram-Schmidt. A term that the earlier ones leave only rounding of becomes 0.
  for (int term = 0; term < kFreeTerms; ++term) {
    float removed = 1e-9F;
    for (int earlier = 0; earlier <= term; ++earlier) {
      V products = 0.0F;
      for (int k = 0; k < c.live_count; ++k) {
        products += at(t.free[term] + c.live[k]) * at(t.free[earlier] + c.live[k]);
      }
      float factor = summed(products);
      if (earlier == term) {
        factor = factor > 1e-6F * removed ? 1 - 1 / sqrtf(factor) : 1;
      }
      removed += factor * factor;
      for (int k = 0; k < c.live_count; ++k) {
        float* const own = t.free[term] + c.live[k];
        put(own, at(own) - factor * at(t.free[earlier] + c.live[k]));
      }
    }
  }
}

float mismatch(const Cells& given, const Target& given_target, const std::uint8_t* view) {
  const Cells c = given;
  const Target t = given_target;
  V squares = 0.0F;
  V along[kFreeTerms] = {0.0F, 0.0F, 0.0F, 0.0F, 0.0F};
  for (int k = 0; k < c.live_count; ++k) {
    const std::ptrdiff_t i = c.live[k];
    const V off = (at(t.values + i) - bytes_to_floats(view + i)) * at(t.scales + i);
    squares += off * off;
    EIGENPOSE_UNROLL
    for (int term = 0; term < kFreeTerms; ++term) {
      along[term] += off * at(t.free[term] + i);
    }
  }
  float left = summed(squares);
  EIGENPOSE_UNROLL
  for (const V part : along) {
    left -= summed(part) * summed(part);
  }
  return left;
}
