#pragma once

#include "views/source/code_model.h"
#include "views/state/section_state.h"

/// What the Source tab does off the GUI thread.
namespace capview {

/// Whether it has any costs by line or instruction.
bool hasSites(const Profile& profile);

/// The function of `to` that is the same as one of `from`, or `kNoFunction`.
FunctionId translated(FunctionId function, const FunctionTable& from, const FunctionTable& to);

/// The selection or, without one, the function that costs most by itself. The state must have a snapshot.
FunctionId functionToShow(const SectionState& state);

using CodeReading = std::function<std::shared_ptr<const ShownCode>(Progress&)>;
/// For a function of the snapshot's slice. Null if the section's own profile lacks it.
CodeReading codeReading(SectionState& state, const QStringList& folders, FunctionId function, SiteDetail detail);

/// The first function takes longest, as a callgrind file is read again for it and debug data are unpacked. This does
/// that when the user first selects something or points at `tabs`, so that a mere look costs neither time nor memory.
class ReadAhead : public QObject {
public:
    ReadAhead(SectionState& state, QWidget& tabs, std::function<QStringList()> folders);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void start();

    SectionState& state_;
    std::function<QStringList()> folders_;
    std::weak_ptr<const Profile> started_;
    LatestJob job_;
};

} // namespace capview
