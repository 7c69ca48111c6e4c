//! The registers that a GPU kernel needs, against those that each occupancy allows.

use serde::Serialize;

use super::{Known, Pressure, Saving, SlotCost, Storage, Summary, Table, TableCell, counted};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "OccupancySteps"))]
pub struct Steps {
    /// The class of registers that is counted.
    pub class: &'static str,
    /// `wave` or `warp`.
    pub noun: &'static str,
    /// What the kernel takes as it is.
    pub used: u32,
    /// What it would take with the spilled values in registers too.
    pub needed: u32,
    /// Highest occupancy first.
    pub steps: Vec<Step>,
    /// If it spills to memory: what it needs, and the setting that allows as much.
    pub advice: Option<String>,
    /// The registers that are taken and hold no value.
    #[serde(skip)]
    pub reserved: u32,
    /// The allocator loses registers to alignment and scheduling, so advice leaves this share spare.
    #[serde(skip)]
    pub spare_percent: u32,
    /// Another class that comes out of the same registers.
    #[serde(skip)]
    pub sharing: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "OccupancyStep"))]
pub struct Step {
    pub waves: u32,
    /// The most with which that many run.
    pub registers: u32,
    /// What to write on the kernel so that the compiler aims for this step.
    pub setting: String,
    /// What the setting takes for granted, as a sentence.
    pub proviso: Option<String>,
}

impl Steps {
    /// Adds what the kernel needs. If it spills, fewer registers than it has would not raise its occupancy
    /// but spill more, so the summary is put right.
    pub(super) fn against(
        mut self,
        pressure: &[Pressure],
        slots: &[SlotCost],
        summary: &mut Summary,
    ) -> Option<Self> {
        summary.spill_instructions().get()?;
        let own = pressure.iter().find(|each| each.class == self.class)?;
        let peak = own.peak.position as usize;
        if own.spilled_registers.iter().all(|&spilled| spilled == 0) {
            return Some(Self { needed: self.used, ..self });
        }
        let sharing = pressure.iter().find(|each| Some(each.class) == self.sharing);
        // Values that are spilled to the other class are counted with their own.
        let parked: u32 =
            slots.iter().filter(|slot| slot.storage == Storage::Register).map(|slot| slot.bytes / 4).sum();
        let shared = sharing
            .and_then(|other| other.registers.iter().max())
            .map_or(0, |most| most.saturating_sub(parked));
        self.needed = own.registers[peak] + own.spilled_registers[peak] + self.reserved + shared;
        if slots.iter().any(|slot| slot.storage == Storage::Memory && !slot.callee_saved && !slot.staging) {
            // What it has was not enough, whatever we count.
            self.needed = self.needed.max(self.used.saturating_add(1));
            self.advice = self.advise();
        }

        let (class, needed) = (self.class, self.needed.max(self.used));
        if let Some(Known::Stated(occupancy) | Known::Inferred(occupancy)) = &mut summary.occupancy
            && occupancy.savings.iter().any(|saving| saving.class == class)
            && let Some(next) = self.steps.iter().rfind(|step| step.waves > occupancy.waves)
        {
            let registers = needed.saturating_sub(next.registers);
            occupancy.savings.retain(|saving| saving.class != class);
            occupancy.savings.insert(0, Saving { class, registers });
            occupancy.explanation = format!(
                "It spills already. With the spilled values it needs {}, which is {registers} more than {} allow.",
                counted(needed as usize, class),
                counted(next.waves as usize, self.noun)
            );
        }
        Some(self)
    }

    /// The first step that has room for this many registers.
    fn step_for(&self, registers: u32) -> Option<&Step> {
        self.steps.iter().find(|step| step.registers >= registers)
    }

    pub fn current(&self) -> Option<&Step> {
        self.step_for(self.used)
    }

    /// If the kernel spills to memory, the step at which it should no longer.
    pub fn advised(&self) -> Option<&Step> {
        self.advice.as_ref()?;
        self.fitting()
    }

    fn fitting(&self) -> Option<&Step> {
        self.step_for(self.needed.saturating_add(self.needed.saturating_mul(self.spare_percent) / 100))
    }

    fn advise(&self) -> Option<String> {
        let now = self.current()?;
        let waves = |step: &Step| counted(step.waves as usize, self.noun);
        let allow = format!(
            "your {} {} {}",
            waves(now),
            if now.waves == 1 { "allows" } else { "allow" },
            now.registers
        );
        let needs = format!("It needs {}", counted(self.needed as usize, self.class));
        let Some(fitting @ Step { setting, .. }) = self.fitting() else {
            return Some(format!("{needs}; {allow}, and no occupancy is sure to have room for them."));
        };
        let advice = if fitting.waves < now.waves {
            format!("{needs}; {allow}, and {} would fit: `{setting}`.", waves(fitting))
        } else {
            format!(
                "{needs} and has {}, though {allow}: use `{setting}` in place of any other limit.",
                self.used
            )
        };
        Some(match &fitting.proviso {
            Some(proviso) => format!("{advice} {proviso}"),
            None => advice,
        })
    }

    /// How the kernel stands to one of its steps.
    pub fn remark(&self, step: &Step) -> String {
        let mut remarks = Vec::new();
        if self.current() == Some(step) {
            remarks.push("now".to_owned());
        }
        if self.needed > step.registers {
            remarks.push(format!("{} too many", self.needed - step.registers));
        } else if self.advised() == Some(step) {
            remarks.push("would fit".to_owned());
        } else if self.advice.is_some() && self.fitting().is_none_or(|fitting| step.waves > fitting.waves) {
            remarks.push("tight".to_owned());
        }
        remarks.join(", ")
    }

    pub fn table(&self) -> Table {
        let row = |step: &Step| {
            vec![
                step.waves.into(),
                step.registers.into(),
                TableCell::Text(self.remark(step)),
                TableCell::Text(step.setting.clone()),
            ]
        };
        Table {
            columns: vec!["Occupancy", "Registers allowed", "This kernel", "Setting"],
            rows: self.steps.iter().map(row).collect(),
            is_ranked: true,
        }
    }
}
