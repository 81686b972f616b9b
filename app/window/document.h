#pragma once

#include "model/base/latest_job.h"
#include "model/formats/format.h"
#include "model/query/scope.h"

#include <QDateTime>
#include <QFileSystemWatcher>

namespace capview {

/// One file, or several merged, loaded off the GUI thread and watched for changes.
class Document : public QObject {
    Q_OBJECT
public:
    /// The files of comparisons, each with its profile as it is now; null if it can no longer be read.
    using OtherFiles = std::vector<std::pair<std::vector<Source>, SharedProfile>>;

    /// `Live` is a recording under way, in a temporary file that its owner has loaded again as it grows.
    enum class Kind { Files, Live };

    explicit Document(std::vector<Source> sources, Kind kind = Kind::Files, QObject* parent = nullptr);
    /// Makes a live document one of its finished file, from the next load on.
    void settleOn(Source source);

    const std::vector<Source>& sources() const { return sources_; }
    QStringList paths() const;
    QString name() const;
    /// False for the built-in demo, for standard input and while it is live.
    bool isOnDisk() const;
    /// By the time in its last dump if both have one, and else by when the files were written.
    bool isLaterThan(const Document& other) const;
    /// Whether the files have changed since they were loaded.
    bool isStale() const { return stampsOnDisk() != stamps_; }

    /// Null until it has loaded. A reload that fails leaves the one before.
    const SharedProfile& profile() const { return profile_; }
    /// What to show first, in the first profile that was loaded.
    const Scope& firstScope() const { return firstScope_; }
    /// Also reads the files that it is compared with, so that no figure mixes new and old.
    void load(const std::vector<std::vector<Source>>& others = {});
    bool isLoading() const { return job_.isRunning(); }
    /// For the next load.
    void keepContexts(bool keeps);
    void cancel() { job_.cancel(); }
    double progress() const { return job_.fraction(); }

signals:
    /// `troubles` says why any of the other files has no profile.
    void loaded(const capview::Document::OtherFiles& others, const QStringList& troubles);
    void failed(const QString& message);
    void changedOnDisk();

private:
    using Stamps = std::vector<std::pair<QDateTime, qint64>>;
    Stamps stampsOnDisk() const;
    void checkFiles();

    std::vector<Source> sources_;
    Kind kind_;
    SharedProfile profile_;
    Scope firstScope_;
    LatestJob job_;
    QFileSystemWatcher watcher_;
    Stamps stamps_;
    bool hasToldOfChange_ = false;
};

} // namespace capview
