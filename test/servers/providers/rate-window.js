/** Counts what was let through in the last second. */
class RateWindow {
  times = [];

  isFull(perSecond) {
    while (this.times[0] <= performance.now() - 1_000) this.times.shift();
    return this.times.length >= perSecond;
  }

  add() {
    this.times.push(performance.now());
  }
}

module.exports = { RateWindow };
