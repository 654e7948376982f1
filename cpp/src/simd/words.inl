// The ways in which shrinking sums a vector of samples down a band, into kParts vectors of words.
//
// A word has 32 bits: two sums of bytes in fixed point, or one sum of 16-bit samples as a float.
// Split words keep every sample apart. Where no cell's edge cuts a quad of four bytes, one word for
// each does, which halves all later work.

I splat_word(const std::int32_t& word) {
  return splat_pair(reinterpret_cast<const std::int16_t*>(&word));
}

// Each half has nearly 15 bits.
struct FixedWords {
  using Word = I;

  static Word read(const float* from) {
    return load_pairs(reinterpret_cast<const std::int16_t*>(from));
  }
  static F bits(Word word) { return as_floats(word); }
  static F value(Word word) { return to_float(word); }
  static Word weight(const RowWeight& weight) { return splat_word(weight.fixed); }
  static Word halved(Word a, Word b, Word c, Word d) {
    const I inner = mean16(b, c);
    return mean16(mean16(mean16(a, d), inner), inner);
  }
  static Word add_tap(Word words, I tap, Word total) { return add(total, madd(words, tap)); }
};

struct FloatWords {
  using Word = F;
  using Sums = SampleSums<2>;

  static I samples(const std::uint8_t* at, const std::uint8_t* /*mix*/) { return load_bytes(at); }
  static Word read(const float* from) { return load(from); }
  static F bits(Word word) { return word; }
  static F value(Word word) { return mul(word, splat(1.0F / 8)); }
  static Word weight(const RowWeight& weight) { return splat(weight.share); }
  static Word halved(Word a, Word b, Word c, Word d) { return fma(add(b, c), splat(3), add(a, d)); }
  static Word add_tap(Word words, I tap, Word total) { return fma(words, to_float(tap), total); }
};

struct SplitBytes : FixedWords {
  static constexpr int kParts = 2;
  using Sums = SampleSums<1>;

  static I samples(const std::uint8_t* at, const std::uint8_t* /*mix*/) { return load_bytes(at); }
  static void from_whole_rows(const Sums& sums, I gain, Word* words) {
    words[0] = mul16(sums.even(), gain);
    words[1] = mul16(sums.odd, gain);
  }
  static void add_row(I samples, Word weight, Word* words) {
    words[0] = add16(words[0], mul16_high(raise_bytes(samples), weight));
    words[1] =
        add16(words[1], mul16_high(bits_and(samples, static_cast<int>(0xFF00FF00U)), weight));
  }
};

// The channels are mixed to grey as they are read.
struct ByteQuads : FixedWords {
  static constexpr int kParts = 1;
  struct Sums {
    I pairs;
    void clear() { pairs = zero(); }
    void take(I more) { pairs = add(pairs, more); }
  };

  static I samples(const std::uint8_t* at, const std::uint8_t* mix) { return madd_bytes(at, mix); }
  static void from_whole_rows(const Sums& sums, I gain, Word* words) {
    words[0] = mul16(sums.pairs, gain);
  }
  static void add_row(I pairs, Word weight, Word* words) {
    words[0] = add16(words[0], mul16_high(shifted_up<6>(pairs), weight));
  }
};

struct SplitDeep : FloatWords {
  static constexpr int kParts = 2;

  static void from_whole_rows(const Sums& sums, I /*gain*/, Word* words) {
    words[0] = to_float(sums.even());
    words[1] = to_float(sums.odd);
  }
  static void add_row(I samples, Word weight, Word* words) {
    words[0] = fma(to_float(bits_and(samples, 0xFFFF)), weight, words[0]);
    words[1] = fma(to_float(shifted_down<16>(samples)), weight, words[1]);
  }
};

struct DeepQuads : FloatWords {
  static constexpr int kParts = 1;

  static void from_whole_rows(const Sums& sums, I /*gain*/, Word* words) {
    words[0] = to_float(add(sums.even(), sums.odd));
  }
  static void add_row(I samples, Word weight, Word* words) {
    words[0] =
        fma(to_float(add(bits_and(samples, 0xFFFF), shifted_down<16>(samples))), weight, words[0]);
  }
};
