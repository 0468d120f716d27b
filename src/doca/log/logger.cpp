// SPDX-License-Identifier: Apache-2.0
#include "doca/log/logger.hpp"

#include <cerrno>

#include "base/check/report_listener.hpp"
#include "base/util/immortal.hpp"
#include "doca/log/rules.hpp"

namespace softdpu::log {
namespace {

Status check_audience(const Backend& backend, Audience has, Audience needed) {
  if (has == needed) return {};
  return misuse(rules::log_audience_matches, "{} carries the {} messages", backend.name(),
                has == Audience::sdk ? "SDK's" : "program's");
}

}  // namespace

Status check_level(uint32_t level) {
  if (level >= DOCA_LOG_LEVEL_DISABLE && level <= DOCA_LOG_LEVEL_TRACE && level % 10 == 0)
    return {};
  return misuse(rules::log_level_is_known, "{} is not a log level", level);
}

bool Backend::shows(Audience audience, uint32_t level) const {
  return audience == audience_ && level <= lower_.load(std::memory_order_relaxed) &&
         level >= upper_.load(std::memory_order_relaxed);
}

void Backend::set_limit(End end, uint32_t level) {
  if (end == End::lower) {
    lower_ = std::min(level, widest_lower_);
  } else {
    upper_ = std::max(level, widest_upper_);
  }
}

Logger& Logger::instance() {
  static Immortal<Logger> logger;
  return *logger;
}

std::atomic<uint32_t>& Logger::global(Audience audience, End end) {
  if (audience == Audience::sdk) return sdk_lower_;
  return end == End::lower ? lower_ : upper_;
}

Backend& Logger::append(std::unique_ptr<Backend> backend) {
  backend->set_limit(End::lower, global(backend->audience_, End::lower));
  if (backend->audience_ == Audience::program) backend->set_limit(End::upper, upper_);
  auto& added = static_cast<Backend&>(handles::adopt(std::move(backend)));
  (last_ ? last_->next_ : first_).store(&added, std::memory_order_release);
  last_ = &added;
  return added;
}

Result<Backend*> Logger::add(Audience audience, NewSink sink) {
  SOFTDPU_TRY(sink);
  if (audience == Audience::sdk) set_report_listener(&pass_on_report);
  const Lock lock(mutex_);
  return &append(std::make_unique<Backend>(audience, std::move(*sink)));
}

void Logger::add_standard() {
  const Lock lock(mutex_);
  if (has_standard_) return;  // a second pair would print every line twice
  auto out = std::make_unique<Backend>(Audience::program, std::move(*stream_sink(stdout)));
  auto err = std::make_unique<Backend>(Audience::program, std::move(*stream_sink(stderr)));
  out->widest_upper_ = DOCA_LOG_LEVEL_INFO;
  err->widest_lower_ = DOCA_LOG_LEVEL_WARNING;
  append(std::move(out));
  append(std::move(err));
  has_standard_ = true;
}

Status Logger::set_limit(Backend& backend, Audience audience, End end, uint32_t level) {
  SOFTDPU_TRY(check_audience(backend, backend.audience_, audience));
  SOFTDPU_TRY(check_level(level));
  const Lock lock(mutex_);
  backend.set_limit(end, level);
  return {};
}

Status Logger::make_strict(Backend& backend, End end) {
  SOFTDPU_TRY(check_audience(backend, backend.audience_, Audience::program));
  const Lock lock(mutex_);
  if (end == End::lower) {
    backend.widest_lower_ = backend.lower_;
  } else {
    backend.widest_upper_ = backend.upper_;
  }
  return {};
}

Status Logger::set_global_limit(Audience audience, End end, uint32_t level) {
  SOFTDPU_TRY(check_level(level));
  const Lock lock(mutex_);
  global(audience, end) = level;
  for (Backend* backend = first_; backend; backend = backend->next_) {
    if (backend->audience_ == audience) backend->set_limit(end, level);
  }
  return {};
}

int Logger::register_source() {
  const Lock lock(mutex_);
  return *sources_.insert(++last_source_).first;
}

Status Logger::unregister_source(int source) {
  const Lock lock(mutex_);
  if (sources_.erase(source) != 0) return {};
  return misuse(rules::log_source_is_registered, "no source has the number {}", source);
}

Status Logger::write(uint32_t level, const Origin& origin, const char* format,
                     va_list arguments) const {
  SOFTDPU_TRY(check_level(level));
  if (level == DOCA_LOG_LEVEL_DISABLE) return {};
  std::optional<Line> line;
  for (const Backend* backend = first_; backend; backend = backend->next_) {
    if (!backend->shows(Audience::program, level)) continue;
    if (!line) {
      const int for_percent_m = errno;
      line.emplace(level, origin);
      errno = for_percent_m;
      line->append_list(format, arguments);
      line->append("\n");
    }
    backend->sink_->write(level, line->text());
  }
  return {};
}

void Logger::pass_on_report(const char* where, const Rule& rule, const char* found) noexcept try {
  const uint32_t level = rule.code == DOCA_SUCCESS ? DOCA_LOG_LEVEL_WARNING : DOCA_LOG_LEVEL_ERROR;
  for (const Backend* backend = instance().first_; backend; backend = backend->next_) {
    // The report itself is already on stderr.
    if (!backend->shows(Audience::sdk, level) || backend->sink_->is_stderr()) continue;
    Line line(level, {"softdpu", 0, where});
    line.append("%s (rule %s: %s)\n", found, rule.id, rule.advice);
    backend->sink_->write(level, line.text());
  }
} catch (const std::exception&) {  // out of memory: the copy on stderr has to do
}

}  // namespace softdpu::log
